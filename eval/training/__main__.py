"""Makes the networks in relook/weights. docs/internals/training.md gives the order."""

import typer

from eval.training import backbone, learning, outdoors, pool, verifier, weighing

app = typer.Typer(help=__doc__, add_completion=False)
app.command("backbone")(backbone.export_backbone)
app.command("products")(backbone.export_products)
app.command("draw")(pool.fill)
app.command("scorer")(learning.train_scorer)
app.command("verifier")(verifier.train_verifier)
app.command("outdoors")(outdoors.fit_outdoors)
app.command("weigh")(weighing.weigh)

app()
