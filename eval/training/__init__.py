"""The recipe for the change scorer's weights. docs/internals/training.md explains it."""
