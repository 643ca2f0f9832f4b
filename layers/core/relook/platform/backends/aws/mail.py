"""Mail through SNS. A topic mails all its subscribers, so each address has a topic of its own."""

import hashlib
import json
import time
from datetime import timedelta

from botocore.exceptions import ClientError

from relook.platform.backends import MAX_SUBJECT_LENGTH, Mail
from relook.platform.backends.aws.clients import Clients, code_of
from relook.platform.backends.store import Item, Key, Put, Store

ASK_AGAIN_AFTER = timedelta(days=2)  # as long as SNS keeps a request open

_PENDING = "PendingConfirmation"  # in place of a subscription's ARN
_NOBODY_TO_TELL = "This is for someone who has no email address. `relook invite --email` adds a reviewer who has one."


class Unconfirmed(Exception):
    """The address has not confirmed its subscription, so SNS would take the mail and deliver it to nobody."""


class SnsMailer:
    def __init__(self, clients: Clients, topics: str, operator_topic: str, store: Store) -> None:
        self._clients, self._topics, self._operator_topic, self._store = clients, topics, operator_topic, store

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
        """Asks the address to confirm, unless it has, or was asked lately. Returns whether mail reaches it."""
        return self._enrol(self.topic_of(address), address)

    def enrol_operator(self, address: str) -> bool:
        """As `enrol`, for the alarms' topic."""
        return self._enrol(self._operator_topic, address)

    def alarms_reach(self, address: str) -> bool:
        return _any_confirmed(self._subscriptions(self._operator_topic, address))

    def sends_mail(self) -> bool:
        return True

    def reaches(self, address: str) -> bool:
        return _any_confirmed(self._subscriptions(self.topic_of(address), address))

    def topic_of(self, address: str) -> str:
        return self._topics + hashlib.sha256(address.casefold().encode()).hexdigest()[:24]

    def _enrol(self, topic: str, address: str) -> bool:
        subscriptions = self._subscriptions(topic, address)
        if _any_confirmed(subscriptions):
            return True
        if _PENDING in subscriptions and self._was_asked_lately(topic):
            return False
        if topic != self._operator_topic:
            attributes = {"DisplayName": "relook", "KmsMasterKeyId": "alias/aws/sns"}
            self._clients.sns.create_topic(Name=topic.rpartition(":")[2], Attributes=attributes)
        self._clients.sns.subscribe(TopicArn=topic, Protocol="email", Endpoint=address)
        self._note_asked(topic)
        return _any_confirmed(self._subscriptions(topic, address))

    def _was_asked_lately(self, topic: str) -> bool:
        """Whether a pending subscription's request is recent. One that SNS has suspended is pending too, with none."""
        noted = self._store.get(_asked_key(topic))
        if noted is None:  # CloudFormation asked, so the time counts from now
            self._note_asked(topic)
            return True
        return bool(time.time() - json.loads(noted.body)["at_s"] < ASK_AGAIN_AFTER.total_seconds())

    def _note_asked(self, topic: str) -> None:
        self._store.transact([Put(Item(_asked_key(topic), json.dumps({"at_s": int(time.time())})))])

    def _subscriptions(self, topic: str, address: str) -> list[str]:
        try:
            listed = self._clients.sns.list_subscriptions_by_topic(TopicArn=topic)
        except ClientError as error:
            if code_of(error) == "NotFound":
                return []
            raise
        own = (each for each in listed["Subscriptions"] if each["Endpoint"].casefold() == address.casefold())
        return [each["SubscriptionArn"] for each in own]


def _asked_key(topic: str) -> Key:
    """Where it is noted when the topic's address was last asked to confirm."""
    return Key("service", f"asked#{topic.rpartition(':')[2]}")


def _any_confirmed(subscriptions: list[str]) -> bool:
    return any(subscription.startswith("arn:") for subscription in subscriptions)
