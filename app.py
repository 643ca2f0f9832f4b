"""The CDK app. `python app.py` writes the templates to build/cdk.out, and needs no credentials."""

import json
import os

from layers.build import ROOT, build
from stacks.cdk import with_node
from stacks.names import DEFAULT_NAME, checked

os.environ.update(with_node())  # before the CDK, which starts Node as it is imported

from aws_cdk import App, Validations
from cdk_nag import AwsSolutionsChecks

from stacks.data import Data
from stacks.github import GitHub
from stacks.service import Service

settings = json.loads((ROOT / "cdk.json").read_text())
app = App(outdir=os.environ.get("CDK_OUTDIR", str(ROOT / settings["output"])), context=settings["context"])
name = checked(app.node.try_get_context("name") or DEFAULT_NAME)

data = Data(app, name)
Service(app, name, data, build())
GitHub(app)

Validations.of(app).add_plugins(AwsSolutionsChecks(app))
app.synth()
