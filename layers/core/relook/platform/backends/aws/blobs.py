"""Blobs in a versioned S3 bucket."""

from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from botocore.exceptions import ClientError

from relook.platform.backends.aws.clients import code_of
from relook.platform.backends.blobs import Blob, MissingBlob, UploadForm

if TYPE_CHECKING:
    from types_boto3_s3 import S3Client

_MISSING = {"404", "NoSuchKey", "NoSuchVersion"}
_AT_ONCE = 8  # within the client's pool of connections


class S3Blobs:
    def __init__(self, client: "S3Client", bucket: str) -> None:
        self._client, self._bucket = client, bucket

    @property
    def origin(self) -> str:
        """The origin that signed URLs point to."""
        url = urlsplit(self.sign_download("any", timedelta(seconds=1)))
        return f"{url.scheme}://{url.netloc}"

    def put(self, key: str, data: bytes) -> None:
        self._client.put_object(Bucket=self._bucket, Key=key, Body=data, ContentType=_media_type(key))

    def get(self, key: str, version: str | None = None) -> Blob:
        pinned: dict[str, Any] = {"VersionId": version} if version else {}
        try:
            found = self._client.get_object(Bucket=self._bucket, Key=key, **pinned)
        except ClientError as error:
            # A version that S3 cannot have made, such as one from local mode, is an invalid argument.
            if code_of(error) in _MISSING or (version and code_of(error) == "InvalidArgument"):
                raise MissingBlob(key) from None
            raise
        return Blob(found["Body"].read(), found["VersionId"])

    def exists(self, key: str) -> bool:
        return self._newest_version(key) is not None

    def every_key(self) -> Iterator[str]:
        for page in self._client.get_paginator("list_objects_v2").paginate(Bucket=self._bucket):
            yield from (each["Key"] for each in page.get("Contents", ()))

    def delete(self, key: str) -> None:
        # Version by version, since a plain delete only hides an object, and listing costs twelve times as much.
        while version := self._newest_version(key):
            self._client.delete_object(Bucket=self._bucket, Key=key, VersionId=version)

    def delete_under(self, prefixes: Collection[str]) -> None:
        with ThreadPoolExecutor(_AT_ONCE) as pool:  # most prefixes hold nothing, and each costs a round trip
            list(pool.map(self._delete_under, prefixes))

    def _delete_under(self, prefix: str) -> None:
        while True:
            page = self._client.list_object_versions(Bucket=self._bucket, Prefix=prefix)
            for found in (*page.get("Versions", ()), *page.get("DeleteMarkers", ())):
                self._client.delete_object(Bucket=self._bucket, Key=found["Key"], VersionId=found["VersionId"])
            if not page["IsTruncated"]:
                return

    def sign_download(self, key: str, valid_for: timedelta) -> str:
        wanted = {"Bucket": self._bucket, "Key": key}
        return self._client.generate_presigned_url("get_object", wanted, int(valid_for.total_seconds()))

    def sign_upload(self, key: str, max_bytes: int, valid_for: timedelta) -> UploadForm:
        form = self._client.generate_presigned_post(
            self._bucket,
            key,
            Conditions=[["content-length-range", 0, max_bytes]],  # an empty file is Intake's to refuse, in words
            ExpiresIn=int(valid_for.total_seconds()),
        )
        return UploadForm(form["url"], form["fields"])

    def _newest_version(self, key: str) -> str | None:
        try:
            return self._client.head_object(Bucket=self._bucket, Key=key)["VersionId"]
        except ClientError as error:
            if code_of(error) in _MISSING:
                return None
            raise


def _media_type(key: str) -> str:
    return "image/jpeg" if key.endswith(".jpg") else "application/octet-stream"
