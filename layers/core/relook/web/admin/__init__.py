"""The API and the pages for administration: people and webhooks."""
