"""The `Store` in DynamoDB."""

import random
import secrets
import time
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from botocore.exceptions import BotoCoreError, ClientError

from relook.platform.backends.aws.clients import code_of
from relook.platform.backends.store import (
    ABSENT,
    MAX_KEY_BYTES,
    Conflict,
    Delete,
    Expect,
    Item,
    Key,
    Page,
    Put,
    Write,
    enforce_limits,
)

if TYPE_CHECKING:
    from types_boto3_dynamodb import DynamoDBClient

PARTITION, SORT = "pk", "sk"

_PLAIN_UP_TO = 900  # with its keys, one write unit
_PAUSES_S = (0.02, 0.05, 0.15, 0.4, 1.0)
_REFUSED = {"ConditionalCheckFailed", "ConditionalCheckFailedException"}
_CONTENDED = {"TransactionConflict", "TransactionConflictException"}
# botocore tries again after throttling, but not where that is the reason why a transaction was cancelled.
_TRANSIENT = _CONTENDED | {"ThrottlingError", "ProvisionedThroughputExceeded"}


class Overtaken(BotoCoreError):
    """A write may or may not have taken effect. It is not a Conflict, since the caller would then repeat it."""

    fmt = "It is not known whether the write to {key} took effect: its answer was lost, and the item has moved on."


class DynamoStore:
    def __init__(self, client: "DynamoDBClient", table: str) -> None:
        self._client, self._table = client, table

    def get(self, key: Key) -> Item | None:
        if not (_is_key(key.partition) and _is_key(key.sort)):
            return None
        found = self._client.get_item(TableName=self._table, Key=_key(key), ConsistentRead=True).get("Item")
        return _item(found) if found else None

    def list(
        self, partition: str, prefix: str = "", *, cursor: str | None = None, limit: int = 1000, reverse: bool = False
    ) -> Page:
        start: dict[str, Any] = {}
        if cursor is not None:
            # DynamoDB refuses a cursor that lies outside the range, and a caller may hand in any.
            if _is_key(cursor) and cursor.startswith(prefix):
                start["ExclusiveStartKey"] = _key(Key(partition, cursor))
            elif reverse == (cursor <= prefix):
                return Page((), None)
        answer = self._client.query(
            TableName=self._table,
            KeyConditionExpression=f"{PARTITION} = :p" + (f" AND begins_with({SORT}, :s)" if prefix else ""),
            ExpressionAttributeValues={":p": {"S": partition}} | ({":s": {"S": prefix}} if prefix else {}),
            ScanIndexForward=not reverse,
            Limit=limit,
            ConsistentRead=True,
            **start,
        )
        last = answer.get("LastEvaluatedKey")
        return Page(tuple(map(_item, answer["Items"])), last[SORT]["S"] if last else None)

    def everything(self) -> Iterator[Item]:
        """Scans the table. Only commands do this: no function's role may."""
        for page in self._client.get_paginator("scan").paginate(TableName=self._table, ConsistentRead=True):
            yield from map(_item, page["Items"])

    def transact(self, writes: Sequence[Write]) -> None:
        """Applies the writes. After an error other than Conflict and TooLarge, they may still have taken effect."""
        enforce_limits(writes)
        match writes:
            case []:
                pass
            case [Put() as only]:  # a transaction costs twice as much
                self._put(only)
            case _:  # botocore repeats a transaction under one token, by which DynamoDB applies it once
                actions: Any = [{_action(write): self._request(write)} for write in writes]
                _send_with_retries(lambda: self._client.transact_write_items(TransactItems=actions), writes[0].key)

    def _put(self, put: Put) -> None:
        """Writes one item without a transaction.

        The item carries a random mark, so that a retry after a lost answer can tell its own write from another's.
        """
        request, writer, repeated = self._request(put), {"S": secrets.token_urlsafe(6)}, False
        request["Item"]["w"] = writer

        def send() -> None:
            nonlocal repeated
            try:
                self._client.put_item(**request, ReturnValuesOnConditionCheckFailure="ALL_OLD")
            except ClientError as error:
                repeated |= error.response.get("ResponseMetadata", {}).get("RetryAttempts", 0) > 0
                found: Any = error.response.get("Item", {})
                if found.get("w") == writer:
                    return
                if repeated and code_of(error) in _REFUSED and found.get("v") != request["Item"]["v"]:
                    raise Overtaken(key=put.key) from error
                raise

        _send_with_retries(send, put.key)

    def _request(self, write: Write) -> dict[str, Any]:
        request: dict[str, Any] = {"TableName": self._table}
        if isinstance(write, Put):
            request["Item"] = _key(write.key) | {
                "v": {"N": str(write.item.version)},
                "body": _body_attribute(write.item.body),
            }
        else:
            request["Key"] = _key(write.key)
        if write.expected == ABSENT:
            request["ConditionExpression"] = f"attribute_not_exists({PARTITION})"
        elif write.expected is not None:
            request["ConditionExpression"] = "v = :v"
            request["ExpressionAttributeValues"] = {":v": {"N": str(write.expected)}}
        return request


def _send_with_retries(send: Callable[[], object], key: Key) -> None:
    """Sends a write, and repeats it while DynamoDB is busy. A failed condition raises Conflict."""
    for pause_s in (*_PAUSES_S, None):
        try:
            send()
            return
        except ClientError as error:
            cancelled = (each.get("Code") for each in error.response.get("CancellationReasons", ()))
            reasons = {code_of(error), *cancelled}
            if reasons & _REFUSED or (pause_s is None and reasons & _CONTENDED):
                raise Conflict(f"{key.partition} {key.sort}") from None
            if pause_s is None or not reasons & _TRANSIENT:
                raise
            time.sleep(pause_s * random.uniform(0.5, 1.5))


def _action(write: Write) -> str:
    return {Put: "Put", Delete: "Delete", Expect: "ConditionCheck"}[type(write)]


def _is_key(text: str) -> bool:
    return 0 < len(text.encode()) <= MAX_KEY_BYTES


def _key(key: Key) -> dict[str, Any]:
    return {PARTITION: {"S": key.partition}, SORT: {"S": key.sort}}


def _item(raw: Mapping[str, Any]) -> Item:
    body = zlib.decompress(raw["body"]["B"]).decode() if "B" in raw["body"] else raw["body"]["S"]
    return Item(Key(raw[PARTITION]["S"], raw[SORT]["S"]), body, int(raw["v"]["N"]))


def _body_attribute(body: str) -> dict[str, Any]:
    """The body as an attribute, compressed if it is long. Writes are paid by the KB, and a trace shrinks to a third."""
    return {"B": zlib.compress(body.encode())} if len(body) > _PLAIN_UP_TO else {"S": body}
