"""The synthesized templates: linted, within Lambda's limits, and no more permissive than they must be."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from cfnlint.helpers import REGIONS
from ministack.core.iam_evaluator import EvalContext, evaluate, parse_policy_document

from eval.aws.imports import modules_of
from eval.aws.services import ACCOUNT, REGION, no_account
from eval.aws.template import URL, Installation, Role, listed
from layers.build import BUILT, ROOT, Artefacts, Libraries, _make_readable
from relook.checks import routes
from relook.checks.routes import Branch
from relook.model.settings import DEFAULT_BEDROCK_MODEL
from stacks import names
from stacks.tuning import BadSetting, parameters_from
from statemachine.shape import CLOSES, WAITS, error_name, runs_on

UNZIPPED_LIMIT = 262_144_000
EVERY_REGION = [each for each in REGIONS if "iso" not in each and not each.startswith("eusc")]  # others have no schemas
ELF_ARM64 = 183  # the machine number in an ELF header


def tool(name, *arguments):
    with no_account():
        done = subprocess.run([Path(sys.executable).parent / name, *arguments], capture_output=True, text=True)
    return done.returncode, (done.stdout + done.stderr).strip()


@pytest.fixture(scope="module")
def machine(installation):
    return installation.one("AWS::StepFunctions::StateMachine")


@pytest.fixture(scope="module")
def artefacts(assembly):
    return Artefacts(BUILT)


def test_cfn_lint_finds_nothing_in_any_region(assembly):
    templates = sorted(assembly.glob("*.template.json"))
    assert len(templates) == 3
    # W3005: the CDK repeats, as DependsOn, what a reference already implies.
    # W6001: the service's outputs repeat the data stack's, so that a command finds all its settings in one place.
    code, said = tool("cfn-lint", "--regions", *EVERY_REGION, "--ignore-checks", "W3005", "W6001", "--", *templates)
    assert code == 0, said


def test_statelint_finds_nothing(machine, tmp_path):
    (tmp_path / "definition.json").write_text(machine["DefinitionString"])
    code, said = tool("statelint", tmp_path / "definition.json")
    assert code == 0, said


def test_cdk_nag_ran_and_each_exception_has_its_reason(assembly):
    excused = [
        reason
        for path in assembly.glob("*.metadata.json")
        for entries in json.loads(path.read_text()).values()
        for entry in entries
        if entry["type"] == "aws:cdk:acknowledged-rules"
        for reason in entry["data"].values()
    ]
    assert excused
    assert all(len(reason) > 20 for reason in excused)


def test_every_row_of_the_route_table_is_in_the_definition(machine):
    states = json.loads(machine["DefinitionString"])["States"]
    chosen = {
        test["StringEquals"]: choice["Next"]
        for state in states.values()
        for choice in state.get("Choices", ())
        for route in choice.get("And", [choice])[:1]
        for test in route.get("Or", [route])
    }
    caught = {each["ErrorEquals"][0]: each["Next"] for each in states[CLOSES]["Catch"]}
    for stage, row in routes.ROUTES.items():
        for branch, following in row.items():
            if not runs_on(stage, stage, branch) and branch is not Branch.DONE:
                target = caught[error_name(branch)] if stage is CLOSES else chosen[f"{stage} {branch}"]
                assert target == following if following else states[target]["Type"] in ("Succeed", "Fail")
    for stage in routes.ROUTES.keys() - {WAITS, CLOSES}:
        assert states[f"After{stage}"]["Default"] == states[stage]["Catch"][-1]["Next"] == "AskPerson"


def test_the_state_machine_may_invoke_its_functions_and_nothing_else(installation, machine):
    states = json.loads(machine["DefinitionString"])["States"].values()
    invoked = {state["Parameters"]["FunctionName"] for state in states if state["Type"] == "Task"}
    granted = {
        (action, resource)
        for statement in installation.role(machine["RoleArn"]).statements
        for action in listed(statement["Action"])
        for resource in listed(statement["Resource"])
        if not action.startswith("xray:")
    }
    assert granted == {("lambda:InvokeFunction", function) for function in invoked}


def test_the_upload_rule_may_start_the_state_machine_and_every_rule_has_a_dead_letter_queue(installation):
    targets = [target for rule in installation.all("AWS::Events::Rule") for target in rule["Targets"]]
    (start,) = (target for target in targets if "RoleArn" in target)
    assert start["Arn"] == installation.settings.state_machine
    assert installation.role(start["RoleArn"]).allows("states:StartExecution", start["Arn"])
    assert all("DeadLetterConfig" in target for target in targets)


@pytest.mark.parametrize(
    ("action", "resource", "functions"),
    [
        (
            "secretsmanager:GetSecretValue",
            f"arn:aws:secretsmanager:{REGION}:{ACCOUNT}:secret:{{secret}}-Ab3dEf",
            {"flow", "approval", "notary"},
        ),
        (
            "secretsmanager:GetSecretValue",
            f"arn:aws:secretsmanager:{REGION}:{ACCOUNT}:secret:relook-keys-Ab3dEf",
            {"model", "work-model"},
        ),
        ("bedrock:InvokeModel", "arn:aws:bedrock:::foundation-model/a", {"model", "work-model"}),
        ("s3:GetObject", "arn:aws:s3:::{bucket}/prepared/a", {"vision", "work-vision"}),
        ("s3:DeleteObjectVersion", "arn:aws:s3:::{bucket}/uploads/a", {"retention", "vision", "work-plain"}),
        ("s3:PutObject", "arn:aws:s3:::{bucket}/uploads/a", {"api", "work-vision", "work-model"}),
        (
            "s3:GetObject",
            "arn:aws:s3:::{bucket}/pictures/a.jpg",
            {"api", "retention", "vision", "work-vision", "work-plain"},
        ),
        ("sns:Publish", "{mail_topics}abc", {"api", "approval", "sweep"}),
        ("dynamodb:Scan", f"arn:aws:dynamodb:{REGION}:{ACCOUNT}:table/{{table}}", set()),
    ],
)
def test_only_the_functions_that_need_a_permission_have_it(installation, action, resource, functions):
    resource = resource.format(**vars(installation.settings))
    roles = {name: installation.role(each["Role"]) for name, each in installation.functions.items()}
    assert {name for name, role in roles.items() if role.allows(action, resource)} == functions


def test_the_data_is_private_versioned_recoverable_and_kept(installation):
    (bucket, static_files), table = installation.all("AWS::S3::Bucket"), installation.one("AWS::DynamoDB::Table")
    assert all(all(each["PublicAccessBlockConfiguration"].values()) for each in (bucket, static_files))
    assert bucket["VersioningConfiguration"]["Status"] == "Enabled"
    assert [rule["AllowedOrigins"] for rule in bucket["CorsConfiguration"]["CorsRules"]] == [[URL]]
    expiring = (rule for rule in bucket["LifecycleConfiguration"]["Rules"] if "Expiration" in json.dumps(rule))
    assert {rule.get("Prefix") for rule in expiring} == {"staging/", "tasks/", "exhibits/", "prepared/", "working/"}
    assert table["PointInTimeRecoverySpecification"]["PointInTimeRecoveryEnabled"]
    kept = {each["Type"] for each in installation.resources.values() if "Retain" in each.get("DeletionPolicy", "")}
    assert kept == {"AWS::S3::Bucket", "AWS::DynamoDB::Table", "AWS::SecretsManager::Secret"}


def test_every_function_fits_lambdas_limit_with_room_to_spare(installation):
    for name, function in installation.functions.items():
        assert function["Architectures"] == ["arm64"]
        assert len(json.dumps(function["Environment"]["Variables"])) <= 2048  # of 4 KB; real names are longer
        assert 10_000_000 < installation.unzipped_bytes(name) <= 0.98 * UNZIPPED_LIMIT, name


def test_every_binary_in_the_layers_is_for_arm64(artefacts):
    machines = set()
    for binary in artefacts.root.rglob("*.so*"):
        with binary.open("rb") as file:
            machines.add(file.read(20)[18])
    assert machines == {ELF_ARM64}


@pytest.mark.parametrize("libraries", Libraries)
def test_a_function_imports_nothing_that_its_layer_lacks(installation, artefacts, libraries):
    """Here, on this machine's builds of the same libraries. `make arm64` imports from the artefacts themselves."""
    functions = {name: each for name, each in installation.functions.items() if f"relook-{libraries}" in each["Layers"]}
    modules = [module for name in functions for module in modules_of(installation, name)]
    present = sorted({path.name.partition(".")[0] for path in (artefacts.libraries(libraries) / "python").iterdir()})
    script = f"""
import sys
class OnlyTheLayer:
    def find_spec(name, path, target=None):
        known = {{*sys.stdlib_module_names, *{present}, "functions", "statemachine", "relook"}}
        if name.partition(".")[0] not in known and not name.startswith("_sysconfigdata"):
            raise ModuleNotFoundError(name, name=name)
sys.meta_path.insert(0, OnlyTheLayer)
import {", ".join(modules)}
"""
    variables = {key: text for each in functions.values() for key, text in each["Environment"]["Variables"].items()}
    with no_account(**variables):
        done = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_the_model_is_reached_only_through_its_tagged_profile(installation):
    profile = installation.one("AWS::Bedrock::ApplicationInferenceProfile")
    assert profile["ModelSource"]["CopyFrom"].endswith(f":inference-profile/{DEFAULT_BEDROCK_MODEL}")
    assert {"Key": "installation", "Value": "relook"} in profile["Tags"]
    (arn,) = {each["Environment"]["Variables"].get("RELOOK_MODEL") for each in installation.functions.values()} - {None}
    assert ":application-inference-profile/" in arn

    role = installation.role(installation.functions["model"]["Role"])
    statements = parse_policy_document({"Statement": role.statements})
    anywhere = "arn:aws:bedrock:eu-west-1::foundation-model/any"

    def may(resource, **keys):
        asked = EvalContext(
            "arn", "AssumedRole", ACCOUNT, "bedrock:InvokeModel", resource, REGION, service_context=keys
        )
        return evaluate(asked, [statements]).decision == "Allow"

    assert [may(arn), may(anywhere, **{"bedrock:inferenceprofilearn": arn}), may(anywhere)] == [True, True, False]


@pytest.mark.parametrize(
    ("settings", "model"), [(["MODEL=none"], ""), (["model=small", "MODEL_URL=https://a.test/v1"], "small")]
)
def test_without_bedrock_there_is_no_profile_and_no_right_to_one(assembly, settings, model):
    installation = Installation(assembly)
    installation.given |= parameters_from(settings)
    assert installation.functions["api"]["Environment"]["Variables"]["RELOOK_MODEL"] == model
    assert "bedrock" not in json.dumps(installation.all("AWS::IAM::Policy"))
    assert installation.all("AWS::Bedrock::ApplicationInferenceProfile") == []


def test_a_region_without_budgets_or_tagged_profiles_calls_bedrocks_own_profile(assembly):
    installation = Installation(assembly)
    installation.given["AWS::Region"] = "eu-north-1"
    assert installation.all("AWS::Budgets::Budget") == []
    assert installation.all("AWS::Bedrock::ApplicationInferenceProfile") == []
    model = installation.functions["model"]
    assert model["Environment"]["Variables"]["RELOOK_MODEL"] == DEFAULT_BEDROCK_MODEL
    own = f"arn:aws:bedrock:eu-north-1:{ACCOUNT}:inference-profile/{DEFAULT_BEDROCK_MODEL}"
    unconditional = [each for each in installation.role(model["Role"]).statements if "Condition" not in each]
    assert Role(unconditional).allows("bedrock:InvokeModel", own)


def test_a_build_is_readable_by_lambda_whatever_the_umask(artefacts, tmp_path):
    (tmp_path / "python").mkdir(mode=0o700)
    (tmp_path / "python/module.py").touch(mode=0o600)
    _make_readable(tmp_path)
    assert all(path.stat().st_mode & 0o004 for path in (*tmp_path.rglob("*"), *artefacts.core.rglob("*")))
    assert (tmp_path / "python").stat().st_mode & 0o001


@pytest.mark.parametrize("setting", ["MODEL=", "MODEL=bedrock"])
def test_the_default_model_can_be_restored(setting):
    assert parameters_from([setting]) == {"Model": DEFAULT_BEDROCK_MODEL}


@pytest.mark.parametrize("setting", ["MODEL", "MODEL_KEY=secret", "DAILY_JOBS=-1", "MODEL_URL=http://a.test"])
def test_a_setting_that_makes_no_sense_is_refused(setting):
    with pytest.raises(BadSetting):
        parameters_from([setting])


def test_the_dashboard_shows_what_an_operator_needs(installation):
    widgets = json.loads(installation.one("AWS::CloudWatch::Dashboard")["DashboardBody"])["widgets"]
    assert [widget["properties"]["title"].partition(",")[0] for widget in widgets] == [
        *("Alarms", "Checks by outcome", "Retake reasons", "Model calls"),
        *("Quality", "Alignment", "Change", "Needed a person"),
        *("Stage latency", "Waiting reviews", "Errors"),
    ]
    alarms = installation.all("AWS::CloudWatch::Alarm")
    assert {action for alarm in alarms for action in alarm["AlarmActions"]} == {installation.settings.operator_topic}
    (warning,) = installation.one("AWS::Budgets::Budget")["NotificationsWithSubscribers"]
    assert warning["Notification"]["Threshold"] == 80


class TestGitHub:
    BOUNDARY = f"arn:aws:iam::{ACCOUNT}:policy/{names.boundary(REGION)}"

    @pytest.fixture
    def resources(self, assembly):
        return json.loads((assembly / f"{names.GITHUB_STACK}.template.json").read_text())["Resources"]

    @pytest.fixture
    def permits(self, installation, resources):
        statements = parse_policy_document(installation.resolved(resources["Boundary"]["Properties"]["PolicyDocument"]))

        def permits(action, resource, **keys):
            asked = EvalContext("arn", "AssumedRole", ACCOUNT, action, resource, REGION, service_context=keys)
            return evaluate(asked, [statements]).decision == "Allow"

        return permits

    def test_only_one_environment_of_one_repository_gets_the_bounded_role(self, resources):
        role = resources["Deployer"]["Properties"]
        (trust,) = role["AssumeRolePolicyDocument"]["Statement"]
        assert trust["Condition"]["StringEquals"][f"{names.GITHUB_ISSUER}:sub"] == {
            "Fn::Join": ["", ["repo:", {"Ref": "Repository"}, ":environment:production"]]
        }
        assert role["PermissionsBoundary"] == {"Ref": "Boundary"}

    def test_the_boundary_leaves_every_role_what_it_was_granted(self, installation, permits):
        statements = [
            each for policy in installation.all("AWS::IAM::Policy") for each in policy["PolicyDocument"]["Statement"]
        ]
        asked = [
            (action, resource)
            for each in statements
            for action in listed(each["Action"])
            for resource in listed(each["Resource"])
        ]
        assert [each for each in asked if not permits(*each)] == []

    @pytest.mark.parametrize(("bounded", "boundary"), [("yes", BOUNDARY), ("no", "")])
    def test_one_parameter_puts_every_role_under_the_boundary(self, assembly, bounded, boundary):
        installation = Installation(assembly)
        installation.given[names.BOUNDED] = bounded
        assert {role["PermissionsBoundary"] for role in installation.all("AWS::IAM::Role")} == {boundary}

    def test_the_boundary_allows_no_way_out_of_it(self, permits):
        role, bounded = f"arn:aws:iam::{ACCOUNT}:role/relook-NewRole", {"iam:permissionsboundary": self.BOUNDARY}
        assert permits("iam:CreateRole", role, **bounded)
        assert not permits("iam:CreateRole", role)
        assert not permits("iam:DeleteRolePermissionsBoundary", role, **bounded)
        assert not permits("iam:CreatePolicyVersion", self.BOUNDARY)
        assert not permits(
            "iam:UpdateAssumeRolePolicy", f"arn:aws:iam::{ACCOUNT}:role/relook-github-Deployer", **bounded
        )
        assert not permits("iam:PassRole", f"arn:aws:iam::{ACCOUNT}:role/Admin")
        assert not permits("s3:GetObject", "arn:aws:s3:::payroll/all.csv")


@pytest.mark.parametrize("name", ["", "other", "relook-data", "relook-github", "relook-a-b", "relook-" + "a" * 13])
def test_a_name_that_the_boundary_would_not_cover_or_that_is_taken_is_refused(name):
    with pytest.raises(names.BadName):
        names.checked(name)
