"""The stack that outlives `make destroy`: records, photos, the trace key, and the address that links point to."""

from aws_cdk import CfnOutput, Duration, RemovalPolicy, SecretValue, Stack
from aws_cdk import aws_apigatewayv2 as apigateway
from aws_cdk import aws_dynamodb as dynamodb
from aws_cdk import aws_s3 as s3
from aws_cdk import aws_secretsmanager as secretsmanager
from constructs import Construct

from relook.platform.backends.aws.clients import output
from relook.platform.backends.aws.store import PARTITION, SORT
from relook.platform.backends.blobs import EXPIRING
from relook.platform.records.tasks import TASK_FILES
from stacks import names
from stacks.nag import excuse

_KEEP = RemovalPolicy.RETAIN_ON_UPDATE_OR_DELETE  # but a first deploy that fails leaves nothing behind


class Data(Stack):
    def __init__(self, scope: Construct, name: str) -> None:
        super().__init__(scope, names.data(name), description="relook's records, photos, trace key and address")
        # Here, and without routes, because the bucket must name its origin.
        self.api = apigateway.CfnApi(self, "Api", name=name, protocol_type="HTTP")
        self.url = self.api.attr_api_endpoint
        self.table, self.bucket, self.secret_name = self._table(), self._bucket(), f"{name}-trace-key"
        self.keys_name = names.keys(name)
        self._secret()
        self._keys()
        self.bucket_arn = self.export_value(self.bucket.bucket_arn, name=f"{self.stack_name}:BucketArn")
        kept = {"table": self.table.table_name, "bucket": self.bucket.bucket_name, "secret": self.secret_name}
        for setting, value in (kept | {"keys": self.keys_name}).items():
            CfnOutput(self, output(setting), value=value)

    def _table(self) -> dynamodb.Table:
        return dynamodb.Table(
            self,
            "Records",
            partition_key=dynamodb.Attribute(name=PARTITION, type=dynamodb.AttributeType.STRING),
            sort_key=dynamodb.Attribute(name=SORT, type=dynamodb.AttributeType.STRING),
            billing_mode=dynamodb.BillingMode.PAY_PER_REQUEST,
            point_in_time_recovery_specification=dynamodb.PointInTimeRecoverySpecification(
                point_in_time_recovery_enabled=True
            ),
            removal_policy=_KEEP,
        )

    def _bucket(self) -> s3.Bucket:
        bucket = s3.Bucket(
            self,
            "Photos",
            block_public_access=s3.BlockPublicAccess.BLOCK_ALL,
            encryption=s3.BucketEncryption.S3_MANAGED,
            enforce_ssl=True,
            versioned=True,
            # Pages post photos and files, and fetch baselines for use offline.
            cors=[s3.CorsRule(allowed_methods=[s3.HttpMethods.POST, s3.HttpMethods.GET], allowed_origins=[self.url])],
            # No rule expires a check's photo, not even an old version: S3 cannot know which are baselines or evidence.
            lifecycle_rules=[
                s3.LifecycleRule(abort_incomplete_multipart_upload_after=Duration.days(1)),
                *(_expiring(folder, life.days) for folder, life in EXPIRING.items()),
                _expiring(TASK_FILES, 7),  # the sweep deletes them after a day, but for one that was sent too late
                _expiring("exhibits", 2),  # crops for a model, which a call that failed has left behind
                _expiring("prepared", 30),  # made again when wanted, and they may outlast the photos that they hold
            ],
            removal_policy=_KEEP,
        )
        # Set directly, since the construct's own switch brings a Lambda with it.
        resource = bucket.node.default_child
        assert isinstance(resource, s3.CfnBucket)
        resource.add_property_override("NotificationConfiguration.EventBridgeConfiguration.EventBridgeEnabled", True)
        excuse(bucket, "S1", "Only the functions' roles reach it, and each upload's sender is in the signed trace.")
        return bucket

    def _keys(self) -> None:
        secret = secretsmanager.Secret(
            self,
            "KeysSecret",
            secret_name=self.keys_name,
            description="relook's keys for a model server and a search service. `make keys` sets them.",
            secret_string_value=SecretValue.unsafe_plain_text("{}"),
            removal_policy=_KEEP,
        )
        excuse(secret, "SMG4", "The keys are issued by other services, so nothing here can rotate them.")

    def _secret(self) -> None:
        secret = secretsmanager.Secret(
            self,
            "TraceSecret",
            secret_name=self.secret_name,
            description="The key that signs relook's traces is derived from this. Never change it.",
            generate_secret_string=secretsmanager.SecretStringGenerator(password_length=64, exclude_punctuation=True),
            removal_policy=_KEEP,
        )
        excuse(secret, "SMG4", "Traces are verified against one public key for years, so it must not rotate.")


def _expiring(folder: str, days: int) -> s3.LifecycleRule:
    return s3.LifecycleRule(
        prefix=f"{folder}/", expiration=Duration.days(days), noncurrent_version_expiration=Duration.days(1)
    )
