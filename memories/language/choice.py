"""Reading and changing an organization's language."""

from dataclasses import dataclass

from django.db import transaction
from django.db.models import F
from pydantic import Field

from memories.index.embedding import choice_of, embedder_of
from memories.index.model_change import progress_of
from memories.models.index import IndexState, Language, ModelChoice
from orgs import audit
from orgs.access import Actor, Right, can, require
from orgs.inputs import Write
from orgs.jobs import wake
from orgs.models import Workspace

CHANGED = "language.changed"
# "Many languages" is suggested once a workspace has this many passages that are not English, and one in so many.
LEAST_FOREIGN, ONE_IN = 3, 5


class LanguageChange(Write):
    language: Language = Field(description="Which embedding model finds the organization's memories by meaning.")


@dataclass(frozen=True, slots=True)
class LanguageState:
    """The choice as one person sees it from one workspace."""

    inherited: bool
    can_edit: bool
    language: Language = Language.ENGLISH
    ready: bool = True
    """The language's model serves. Until then the old one does."""
    fetching: bool = False
    """The model is yet to be downloaded."""
    done: int = 0
    total: int = 0
    """Passages, while it is not ready."""
    failure: str = ""
    """Why the model could not be loaded, for those who can edit. It is tried again by itself."""
    suggested: bool = False
    """The notes call for "Many languages"."""


def read_language(actor: Actor, workspace: Workspace) -> LanguageState:
    require(actor, workspace, Right.SEE_SETTINGS)
    inherited, can_edit = not workspace.is_top, can(actor, workspace, Right.CHANGE_SETTINGS)
    choice = ModelChoice.objects.filter(pk=workspace.organization_id).first()
    if choice is None:
        return LanguageState(inherited, can_edit)
    done, total = (0, 0) if choice.ready else progress_of(choice)
    return LanguageState(
        inherited,
        can_edit,
        Language(choice.language),
        ready=choice.ready,
        fetching=choice.wanted_id is None,
        done=done,
        total=total,
        failure=choice.failure if can_edit else "",
        suggested=_calls_for_many(choice),
    )


@transaction.atomic
def change_language(actor: Actor, workspace: Workspace, change: LanguageChange) -> None:
    """Records the choice, and leaves the rest to a worker. Choosing again retries a failed download at once."""
    require(actor, workspace, Right.CHANGE_SETTINGS)
    choice = ModelChoice.objects.select_for_update().get(pk=choice_of(workspace.organization_id).pk)
    if choice.language != change.language:
        details = {"before": {"language": choice.language}, "after": {"language": change.language.value}}
        actor = actor.in_session(change.session)
        audit.record(actor, CHANGED, organization=workspace.organization, workspace=workspace, details=details)
        choice.language = change.language
        choice.wanted_id = choice.serving_id if change.language == choice.serving_language else None
    choice.failure, choice.failed_at = "", None
    choice.save()
    wake(workspace.organization_id)


def _calls_for_many(choice: ModelChoice) -> bool:
    if choice.language == Language.MANY:
        return False
    indexes = IndexState.objects.filter(workspace__organization=choice.pk, foreign_count__gte=LEAST_FOREIGN)
    if not indexes.filter(entry_count__lte=ONE_IN * F("foreign_count")).exists():
        return False
    model = embedder_of(choice.serving_id)
    return model is not None and not model.multilingual
