"""The notary: it signs stations' results and gives out the public key, so that the API never holds the trace key."""

import re
from typing import Any

from aws_lambda_powertools.utilities.typing import LambdaContext

from functions.runtime import connect, logger

# The seal of a part's result or of a lot. No check has an id of either form, so none can be sealed from the API.
_OF_A_STATION = re.compile(rb"relook-trace \d+\n(p-)?[0-9a-f]{24}\n")

backend = connect()


@logger.inject_lambda_context(clear_state=True)
def handler(event: dict[str, Any], context: LambdaContext) -> dict[str, str]:
    if "data" not in event:
        return {"key": backend.signer.public_key().public_bytes_raw().hex()}
    data = bytes.fromhex(event["data"])
    if not _OF_A_STATION.match(data):
        raise PermissionError("only a part's or a lot's trace is sealed here")
    return {"signature": backend.signer.sign(data).hex()}
