"""Mail through SNS. A topic mails all its subscribers, so each address has a topic of its own."""

import hashlib

from botocore.exceptions import ClientError

from relook.platform.backends import MAX_SUBJECT_LENGTH, Mail
from relook.platform.backends.aws.clients import Clients, code_of

_PENDING = "PendingConfirmation"  # in place of a subscription's ARN
_NOBODY_TO_TELL = "This is for someone who has no email address. `relook invite --email` adds a reviewer who has one."


class Unconfirmed(Exception):
    """The address has not confirmed its subscription, so SNS would take the mail and deliver it to nobody."""


class SnsMailer:
    def __init__(self, clients: Clients, topics: str, operator_topic: str) -> None:
        self._clients, self._topics, self._operator_topic = clients, topics, operator_topic

    def notify(self, mail: Mail) -> None:
        # SNS writes the header, and a mail program would decode =?...?= there.
        subject = mail.subject_line.replace("=?", "= ?")[:MAX_SUBJECT_LENGTH]
        if not mail.address:
            # Without the text, which holds a link that is not the operator's.
            self._clients.sns.publish(TopicArn=self._operator_topic, Subject=subject, Message=_NOBODY_TO_TELL)
        elif self.enrol(mail.address):
            self._clients.sns.publish(TopicArn=self.topic_of(mail.address), Subject=subject, Message=mail.text)
        else:
            raise Unconfirmed("the address has not confirmed its subscription")

    def enrol(self, address: str) -> bool:
        """Subscribes the address, unless it is confirmed or pending. So it asks again after a request has lapsed."""
        subscriptions = self._subscriptions(address)
        if _any_confirmed(subscriptions):
            return True
        if _PENDING not in subscriptions:
            name = self.topic_of(address).rpartition(":")[2]
            attributes = {"DisplayName": "relook", "KmsMasterKeyId": "alias/aws/sns"}
            topic = self._clients.sns.create_topic(Name=name, Attributes=attributes)["TopicArn"]
            self._clients.sns.subscribe(TopicArn=topic, Protocol="email", Endpoint=address)
        return self.reaches(address)

    def sends_mail(self) -> bool:
        return True

    def reaches(self, address: str) -> bool:
        return _any_confirmed(self._subscriptions(address))

    def topic_of(self, address: str) -> str:
        return self._topics + hashlib.sha256(address.casefold().encode()).hexdigest()[:24]

    def _subscriptions(self, address: str) -> list[str]:
        try:
            listed = self._clients.sns.list_subscriptions_by_topic(TopicArn=self.topic_of(address))
        except ClientError as error:
            if code_of(error) == "NotFound":
                return []
            raise
        return [each["SubscriptionArn"] for each in listed["Subscriptions"] if each["Protocol"] == "email"]


def _any_confirmed(subscriptions: list[str]) -> bool:
    return any(subscription.startswith("arn:") for subscription in subscriptions)
