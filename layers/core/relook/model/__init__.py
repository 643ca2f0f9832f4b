"""Calling a model: providers, daily caps, and the questions about photos. A model proposes; code and people decide."""
