"""Questions about a chain that has no last step: when it first hits a target, and where it settles."""
