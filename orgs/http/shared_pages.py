"""The pages of a higher package that a lower one may link or redirect to.

Any other URL name belongs to its own package and those above it. A test holds every package to this list.
"""

SHARED_PAGES = frozenset(
    {"start", "home", "search", "memories", "memory", "settings", "save-fade", "connect", "first-admin"}
)
