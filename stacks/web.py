"""Every path of the HTTP API leads to the one web app, but for those that static_files.py takes."""

import json

from aws_cdk import aws_apigatewayv2 as apigateway
from aws_cdk import aws_iam as iam
from constructs import Construct

from stacks.function import Function, arn, log_group
from stacks.nag import excuse

# A page with its files is about ten requests, so this serves a few hundred people. It also caps what a flood costs.
REQUESTS_PER_S = 100
BURST = 300

# No query string and no header. The secret part of a link follows the #, and reaches no server.
_LOGGED = ("requestId", "identity.sourceIp", "httpMethod", "path", "status", "responseLatency")


class Web(Construct):
    def __init__(self, scope: Construct, api: apigateway.CfnApi, app: Function) -> None:
        super().__init__(scope, "Web")
        integration = apigateway.CfnIntegration(
            self,
            "Integration",
            api_id=api.ref,
            integration_type="AWS_PROXY",
            integration_uri=app.function.function_arn,
            payload_format_version="2.0",
        )
        route = apigateway.CfnRoute(
            self, "Route", api_id=api.ref, route_key="$default", target=f"integrations/{integration.ref}"
        )
        excuse(route, "APIG4", "The app checks each request's link, key or cookie itself, as it does in local mode.")
        app.function.add_permission(
            "Api",
            principal=iam.ServicePrincipal("apigateway.amazonaws.com"),
            source_arn=arn("execute-api", f"{api.ref}/*"),
        )
        stage = apigateway.CfnStage(
            self,
            "Stage",
            api_id=api.ref,
            stage_name="$default",
            auto_deploy=True,
            default_route_settings=apigateway.CfnStage.RouteSettingsProperty(
                throttling_rate_limit=REQUESTS_PER_S, throttling_burst_limit=BURST
            ),
            access_log_settings=apigateway.CfnStage.AccessLogSettingsProperty(
                destination_arn=log_group(self).log_group_arn,
                format=json.dumps({field: f"$context.{field}" for field in _LOGGED}),
            ),
        )
        stage.node.add_dependency(route)
