"""Sets up and runs a home's services and Korium's own processes."""


class LaunchError(Exception):
    """A failure to start, whose message is one sentence for the operator."""
