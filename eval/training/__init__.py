"""The recipes of the networks in relook/weights. docs/internals/training.md explains them."""
