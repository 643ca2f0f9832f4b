"""Company sign-in by OpenID Connect: its settings, the protocol, and the people whom it lets in."""
