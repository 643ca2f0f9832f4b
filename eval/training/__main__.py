"""Makes the networks in relook/weights. docs/internals/training.md gives the order."""

from eval.harness import run
from eval.training.backbone import export_backbone, export_products
from eval.training.kind_networks import train_kinds
from eval.training.outdoors import fit_outdoors
from eval.training.pool import draw
from eval.training.scorer import train_scorer
from eval.training.verifier import train_verifier
from eval.training.weighing import weigh

run(export_backbone, export_products, draw, train_scorer, train_verifier, fit_outdoors, weigh, train_kinds)
