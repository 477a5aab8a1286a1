"""Choosing an organization's ranking model."""

from pydantic import Field

from orgs.access import Actor
from orgs.models import Workspace
from ranking.fade.changes import VersionedWrite, change_setting
from ranking.fade.setting import Setting
from ranking.formulas.registry import ModelName


class ModelChoice(VersionedWrite):
    model: ModelName = Field(description="The model that ranks every search of the organization.")


def choose_model(actor: Actor, workspace: Workspace, choice: ModelChoice) -> Setting:
    return change_setting(actor.in_session(choice.session), workspace, choice.version, model=choice.model)
