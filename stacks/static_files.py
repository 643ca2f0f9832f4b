"""Serves the pages' files from a bucket, on the app's own origin and with no function in between.

An HTTP API cannot read S3, and many accounts allow no public bucket. So its route leads to a small REST API, which can.
"""

from aws_cdk import Aws, CfnCustomResource, RemovalPolicy, Stack
from aws_cdk import aws_apigateway as rest
from aws_cdk import aws_apigatewayv2 as apigateway
from aws_cdk import aws_iam as iam
from aws_cdk import aws_s3 as s3
from constructs import Construct

from layers.build import Libraries
from relook.platform.backends.aws.clients import variable
from relook.web.security import FIXED_HEADERS
from relook.web.static_files import KEEP_FOR_GOOD, MOUNT, VERSIONS, version_folder
from stacks.function import Code, Function
from stacks.nag import excuse, excuse_wildcard
from stacks.web import BURST, REQUESTS_PER_S

_STAGE = "files"
_PUBLISHING_S = 120


class StaticFiles(Construct):
    def __init__(self, scope: Stack, code: Code, api: apigateway.CfnApi, app: Function) -> None:
        super().__init__(scope, "StaticFiles")
        self._bucket = s3.Bucket(
            self,
            "Bucket",
            block_public_access=s3.BlockPublicAccess.BLOCK_ALL,
            encryption=s3.BucketEncryption.S3_MANAGED,
            enforce_ssl=True,
            removal_policy=RemovalPolicy.DESTROY,
        )
        excuse(self._bucket, "S1", "It holds only relook's own scripts, styles and icons.")
        published, reader = self._published(scope, code), self._reader()
        app.function.node.add_dependency(published)

        integration = apigateway.CfnIntegration(
            self,
            "Integration",
            api_id=api.ref,
            integration_type="HTTP_PROXY",
            integration_method="GET",
            integration_uri=f"https://{reader.rest_api_id}.execute-api.{Aws.REGION}.{Aws.URL_SUFFIX}/{_STAGE}/{{proxy}}",
            payload_format_version="1.0",
        )
        route = apigateway.CfnRoute(
            self,
            "Route",
            api_id=api.ref,
            route_key=f"GET {MOUNT}/{VERSIONS}/{{proxy+}}",
            target=f"integrations/{integration.ref}",
        )
        route.node.add_dependency(reader.deployment_stage, published)
        excuse(route, "APIG4", "The sign-in page needs these files, so they are open to anyone.")

    def _published(self, stack: Stack, code: Code) -> CfnCustomResource:
        """The resource that uploads each new version. Its function has the same layers as the web app."""
        environment = {variable("static_bucket"): self._bucket.bucket_name}
        publisher = Function(stack, "publish", code, Libraries.WEB, environment, memory_mb=512, timeout_s=_PUBLISHING_S)
        publisher.allow(["s3:ListBucketVersions"], self._bucket.bucket_arn)
        publisher.allow(["s3:PutObject", "s3:DeleteObjectVersion"], self._every_file(publisher.role))
        published = CfnCustomResource(
            self,
            "Published",
            service_token=publisher.function.function_arn,
            service_timeout=3 * _PUBLISHING_S,
        )
        published.add_property_override("Version", version_folder())
        return published

    def _reader(self) -> rest.RestApi:
        """The REST API that answers GET /STAGE/VERSION/NAME from the bucket."""
        role = iam.Role(self, "Role", assumed_by=iam.ServicePrincipal("apigateway.amazonaws.com"))
        role.add_to_policy(iam.PolicyStatement(actions=["s3:GetObject"], resources=[self._every_file(role)]))
        # Without ListBucket, S3's answer for a missing file names the role.
        role.add_to_policy(iam.PolicyStatement(actions=["s3:ListBucket"], resources=[self._bucket.bucket_arn]))
        reader = rest.RestApi(
            self,
            "Reader",
            rest_api_name=f"{Stack.of(self).stack_name}-static-files",
            endpoint_types=[rest.EndpointType.REGIONAL],
            binary_media_types=["*/*"],  # or it would damage the icons and the label reader
            cloud_watch_role=False,
            deploy_options=rest.StageOptions(
                stage_name=_STAGE, throttling_rate_limit=REQUESTS_PER_S, throttling_burst_limit=BURST
            ),
        )
        answers = [_answer("200", None, KEEP_FOR_GOOD), _answer("404", r"4\d\d"), _answer("502", r"[35]\d\d")]
        from_bucket = rest.AwsIntegration(
            service="s3",
            integration_http_method="GET",
            path=f"{self._bucket.bucket_name}/{VERSIONS}/{{file}}",
            options=rest.IntegrationOptions(
                credentials_role=role,
                request_parameters={"integration.request.path.file": "method.request.path.proxy"},
                integration_responses=answers,
            ),
        )
        reader.root.add_resource("{proxy+}").add_method(
            "GET",
            from_bucket,
            request_parameters={"method.request.path.proxy": True},
            method_responses=[
                rest.MethodResponse(
                    status_code=each.status_code,
                    response_parameters=dict.fromkeys(each.response_parameters or (), True),
                )
                for each in answers
            ],
        )
        for rule in ("APIG1", "APIG2", "APIG3", "APIG4", "APIG6", "COG4"):
            excuse(reader, rule, "It only reads files that are open to anyone, and the HTTP API logs each request.")
        return reader

    def _every_file(self, role: iam.Role) -> str:
        resource = self._bucket.arn_for_objects(f"{VERSIONS}/*")
        excuse_wildcard(role, resource, "Each version of the files has keys of its own.")
        return resource


def _answer(status: str, s3_status: str | None, caching: str = "no-store") -> rest.IntegrationResponse:
    """The answer when S3's status matches this pattern. None stands for any other status."""
    headers = {name: f"'{text}'" for name, text in (FIXED_HEADERS | {"Cache-Control": caching}).items()}
    headers["Content-Type"] = "integration.response.header.Content-Type"
    return rest.IntegrationResponse(
        status_code=status,
        selection_pattern=s3_status,
        response_parameters={f"method.response.header.{name}": value for name, value in headers.items()},
    )
