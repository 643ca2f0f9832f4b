"""The pages' files on AWS: published before the app names them, and reached by a route that calls no function."""

import json
import re
from types import SimpleNamespace

from eval.aws.services import REGION
from relook.web.static_files import KEEP_FOR_GOOD, files, version_folder

REQUEST = {"StackId": "s", "RequestId": "r", "LogicalResourceId": "l", "ResponseURL": "unused"}


def test_each_file_that_a_page_names_is_routed_to_its_published_copy(cloud, monkeypatch):
    installation, s3, answers = cloud.stack.installation, cloud.stack.clients.s3, []

    def publish(request_type):
        cloud.stack.invoke("publish", REQUEST | {"RequestType": request_type})
        return answers[-1]["Status"]

    def put(_url, content, **_):
        answers.append(json.loads(content))
        return SimpleNamespace(raise_for_status=str)

    monkeypatch.setattr("httpx.put", put)
    bucket = installation.functions["publish"]["Environment"]["Variables"]["RELOOK_STATIC_BUCKET"]
    assert publish("Create") == "FAILED"  # and CloudFormation is told
    s3.create_bucket(Bucket=bucket, CreateBucketConfiguration={"LocationConstraint": REGION})
    assert publish("Update") == "SUCCESS"

    # The way of a request: the HTTP API's route, its integration, the REST API's stage and method, and the bucket.
    (route,) = (each for each in installation.all("AWS::ApiGatewayV2::Route") if each["RouteKey"] != "$default")
    onward = installation.resolved(installation.resources[_referred_to(installation, route)]["Properties"])
    stage, method = (
        installation.one("AWS::ApiGateway::Stage"),
        installation.one("AWS::ApiGateway::Method")["Integration"],
    )
    assert onward["IntegrationType"] == "HTTP_PROXY"
    assert onward["IntegrationUri"].endswith(f".amazonaws.com/{stage['StageName']}/{{proxy}}")
    assert KEEP_FOR_GOOD in str(method["IntegrationResponses"][0])
    assert KEEP_FOR_GOOD not in str(method["IntegrationResponses"][1:])
    routed = route["RouteKey"].removeprefix("GET ").removesuffix("{proxy+}")
    named = re.findall(r'"(/static/[^"]+)"', cloud.http.get("/enter").text)
    assert named
    for address in named:
        assert address.startswith(routed)
        path = method["Uri"].partition(":s3:path/")[2].replace("{file}", address.removeprefix(routed))
        assert installation.role(method["Credentials"]).allows("s3:GetObject", f"arn:aws:s3:::{path}")
        stored = s3.get_object(Bucket=bucket, Key=path.removeprefix(f"{bucket}/"))
        file = files()[address.partition(f"{version_folder()}/")[2]]
        assert (stored["Body"].read(), stored["ContentType"]) == (file.data, file.media_type)

    assert (publish("Delete"), s3.list_objects_v2(Bucket=bucket)["KeyCount"]) == ("SUCCESS", 0)
    assert len({each["PhysicalResourceId"] for each in answers}) == 1


def _referred_to(installation, route):
    """The logical id of a route's integration."""
    return next(name for name in installation.resources if route["Target"].endswith(f"-{name.lower()}"))


def test_the_web_app_is_updated_only_after_its_files_are_published(installation):
    (published,) = (name for name, each in installation.resources.items() if each["Type"].endswith("CustomResource"))
    (app,) = (
        each
        for each in installation.resources.values()
        if each.get("Properties", {}).get("FunctionName") == "relook_api"
    )
    assert published in app["DependsOn"]
    assert installation.resources[published]["Properties"]["Version"] == version_folder()
    assert installation.functions["publish"]["Layers"] == installation.functions["api"]["Layers"]
