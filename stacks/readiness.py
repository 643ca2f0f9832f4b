"""What `make deploy` examines before it builds: this machine, the account, and the model that is to be used."""

import shutil
from collections.abc import Iterator, Mapping

from boto3 import Session
from botocore.exceptions import ClientError, EndpointConnectionError

from layers.build import ROOT, fetch_face_detector
from relook.admin.doctor.account import bedrock_model, examine_account, examine_on_aws
from relook.admin.doctor.results import Result, examine, fault
from relook.checks.canary import face_fault
from relook.platform import face_model, pretrained
from relook.platform.backends.aws.clients import code_of
from relook.platform.errors import MissingWeights

_BUILD_BYTES = 1_500_000_000  # the layers, the CDK's copy of them, and their zips


def examine_builder() -> Iterator[Result]:
    """Examines what a build needs of this machine. Missing weights and a missing face detector are fetched."""
    yield examine("weights", _weights)
    yield examine("face detector", _face_detector)
    yield examine("disk", _disk)


def examine_target(session: Session, parameters: Mapping[str, str]) -> Iterator[Result]:
    """Examines the account, and whether Bedrock has the model there."""
    yield from examine_account(session, parameters)
    if model := bedrock_model(parameters):
        yield examine_on_aws("model", lambda: _profile(session, model))


def _weights() -> str:
    try:
        return f"{pretrained.fetch()} is whole."
    except MissingWeights as error:
        raise fault("They could not be fetched.", str(error)) from None


def _face_detector() -> str:
    """A layer needs the detector's file, even on a machine that has one compiled in."""
    try:
        fetch_face_detector()
    except face_model.NotFetched as error:
        raise fault("Its file is missing.", str(error)) from None
    file = face_model.model_file()
    if face_fault():
        raise fault(f"{file} does not find a known face.", "Delete it, and run this again.")
    return f"{file} found a known face."


def _disk() -> str:
    free = shutil.disk_usage(ROOT).free
    if free < _BUILD_BYTES:
        raise fault(f"Only {free / 1e9:.1f} GB are free.", f"Make room: a build takes up to {_BUILD_BYTES / 1e9} GB.")
    return f"{free / 1e9:.1f} GB are free."


def _profile(session: Session, model: str) -> str:
    region, mend = session.region_name, 'Deploy with SET="MODEL=ID" for a profile of this region, or SET="MODEL=none".'
    try:
        session.client("bedrock").get_inference_profile(inferenceProfileIdentifier=model)
    except EndpointConnectionError:
        raise fault(f"Bedrock does not answer in {region}.", mend) from None
    except ClientError as error:
        if code_of(error) not in ("ResourceNotFoundException", "ValidationException"):
            raise
        raise fault(f"Bedrock has no inference profile {model} in {region}.", mend) from None
    return f"Bedrock has {model} in {region}."
