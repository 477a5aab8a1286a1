"""Every table that can hold text is cleaned by forgetting, or is listed here with the reason why it need not be."""

from django.apps import apps
from django.db import models

from memories.forget.traces import TRACES
from memories.models import Memory

TEXT_FIELDS = {"CharField", "TextField", "SlugField", "JSONField", "ArrayField", "BinaryField"}

CLEANED_OTHERWISE = {
    "ranking.UnansweredQuestion": "ranking/traces.py deletes it when its search record is erased.",
    "memories.PostingBlock": "Change.remove takes the postings out with the index entries.",
    "orgs.AuditEntry": "forget.py empties the steps that updated a deleted memory.",
}
_NAMES = "Names and addresses of people, places and tokens, which are no memory's words."
_DIGESTS = "Keyed digests, which are meant to stay."
_SESSION = "Only the name of an audit session."
EXEMPT = {
    "orgs.Organization": _NAMES,
    "orgs.Workspace": _NAMES,
    "orgs.Invitation": _NAMES,
    "orgs.Token": _NAMES,
    "orgs.OAuthGrant": _NAMES,
    "orgs.User": _NAMES,
    "orgs.CacheEntry": "Counters of sign-in attempts.",
    "orgs.FormSubmission": "Digests, and a reply that is encrypted with a key which only the browser has.",
    "memories.Tombstone": _DIGESTS,
    "memories.TombstoneKey": _DIGESTS,
    "memories.DuplicateScan": _SESSION,
    "memories.IndexState": "The number of a format.",
    "memories.EmbeddingModel": "A model's name and settings.",
    "memories.ModelChoice": "Why a model did not load.",
    "memories.LanguageModelSetting": "A failure's message, which never quotes a prompt or a reply.",
    "ranking.UpkeepRun": "A paging cursor.",
    "ranking.Sweep": "The ranking model's name.",
    "ranking.FadeSetting": "The ranking model's name.",
}
# Libraries' tables, for signing in and permissions. Korium stores no memory's words in them.
EXEMPT_APPS = {"account", "admin", "auth", "contenttypes", "guardian", "oauth2_provider", "sessions", "socialaccount"}


def holds_text(model):
    return any(field.get_internal_type() in TEXT_FIELDS and not field.choices for field in model._meta.concrete_fields)


def is_cleaned(model):
    """Whether it is a memory or a registered trace, or is deleted with one."""
    owners = [
        field.related_model
        for field in model._meta.concrete_fields
        if field.is_relation and not field.null and field.remote_field.on_delete is models.CASCADE
    ]
    return model in (Memory, *(trace.model for trace in TRACES)) or any(map(is_cleaned, owners))


def test_every_table_with_text_is_cleaned_by_forgetting_or_exempt():
    not_cleaned = {
        model._meta.label
        for model in apps.get_models()
        if holds_text(model) and not is_cleaned(model) and model._meta.app_label not in EXEMPT_APPS
    }
    listed = {*CLEANED_OTHERWISE, *EXEMPT}
    assert not not_cleaned - listed, f"Register a Trace for {not_cleaned - listed}, or list it here with a reason."
    assert not listed - not_cleaned
