"""A real server under load and faults. See docs/internals/figures.md."""
