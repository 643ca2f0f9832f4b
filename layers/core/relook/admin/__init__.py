"""Running an installation: people, webhooks, retention, erasure, backup, and the sweep that does what is due."""
