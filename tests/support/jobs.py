"""Running background jobs in the test's own process."""


def finish_jobs(*kinds):
    """Steps every waiting row of these kinds until none moves. Unlike a worker, it lets a failure through."""
    while [row for kind in kinds for row in kind.waiting() if kind.step(row)]:
        pass
