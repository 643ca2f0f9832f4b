"""A custom resource of CloudFormation: it puts the static files into their bucket, before any page names them.

Earlier versions stay, for pages that are still open and for a rollback. They go when the stack does.
"""

import json
import os
from typing import Any

import httpx
from aws_lambda_powertools.utilities.typing import LambdaContext

from functions.runtime import logger, new_clients
from relook.platform.backends.aws.blobs import S3Blobs
from relook.platform.backends.aws.clients import variable
from relook.web.static_files import VERSIONS, files, version_folder

_s3, _bucket = new_clients().s3, os.environ[variable("static_bucket")]


@logger.inject_lambda_context(clear_state=True)
def handler(event: dict[str, Any], context: LambdaContext) -> None:
    result = {"Status": "SUCCESS"}
    try:
        if event["RequestType"] == "Delete":
            S3Blobs(_s3, _bucket).delete_under([f"{VERSIONS}/"])
        else:
            _publish()
    except Exception as error:  # CloudFormation must hear of it, or it waits until its time is up
        logger.exception("the static files could not be published")
        result = {"Status": "FAILED", "Reason": f"{type(error).__name__}: {error}"[:1000]}
    about = {name: event[name] for name in ("StackId", "RequestId", "LogicalResourceId")}
    about["PhysicalResourceId"] = _bucket  # always the same, or each update would be followed by a Delete
    # With no Content-Type, since the address is signed for none.
    httpx.put(event["ResponseURL"], content=json.dumps(about | result), timeout=20).raise_for_status()


def _publish() -> None:
    for name, file in files().items():
        _s3.put_object(Bucket=_bucket, Key=f"{version_folder()}/{name}", Body=file.data, ContentType=file.media_type)
