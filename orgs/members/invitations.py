"""Sending, withdrawing and accepting invitations."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from smtplib import SMTPRecipientsRefused
from typing import Annotated

from django.conf import settings
from django.core import mail
from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.template.loader import render_to_string
from django.utils import timezone
from pydantic import Field

from orgs import accounts, audit
from orgs.access import Actor, Right, require, require_signed_in
from orgs.errors import MAIL_ERRORS, Conflict, Forbidden, Invalid, NotFound
from orgs.inputs import Input
from orgs.members.members import apply_role, require_shared
from orgs.models import Invitation, Role, User, Workspace
from orgs.names import Email, RoleName
from orgs.public_urls import public_url
from orgs.roles import lock_roles, sender_may_invite, stored_role
from orgs.secrets import hash_of, new_secret

INVITATION_LIFE = timedelta(days=7)

logger = logging.getLogger(__name__)


class Invitees(Input):
    emails: Annotated[list[Email], Field(min_length=1, max_length=100)]
    role: RoleName


@dataclass(frozen=True)
class SentInvitation:
    invitation: Invitation
    # None once emailed: if the admin saw it too, opening it would prove nothing about the address.
    link: str | None


def invite(actor: Actor, workspaces: Sequence[Workspace], invitees: Invitees) -> list[SentInvitation]:
    """Invites each address to all of `workspaces`, which are of one organization."""
    if not workspaces:
        raise Invalid.of("workspaces", "Choose at least one workspace.")
    with transaction.atomic():
        lock_roles(workspaces[0].organization)
        for workspace in workspaces:
            require(actor, workspace, Right.ADMINISTER)
            require_shared(workspace)
        links = dict(_create(actor, workspaces, email, invitees.role) for email in dict.fromkeys(invitees.emails))
    if settings.KORIUM_MAIL_CONFIGURED:
        _email(links, workspaces)
    return [SentInvitation(invitation, None if invitation.emailed else link) for invitation, link in links.items()]


def open_invitations(actor: Actor, workspace: Workspace) -> QuerySet[Invitation]:
    require(actor, workspace, Right.ADMINISTER)
    return Invitation.objects.open().filter(workspaces=workspace).order_by("-id")


@transaction.atomic
def withdraw(actor: Actor, workspace: Workspace, invitation_id: int) -> Invitation:
    """Takes this workspace out of an invitation. Any others in it are for their own admins to withdraw."""
    lock_roles(workspace.organization)
    invitation = open_invitations(actor, workspace).filter(pk=invitation_id).first()
    if invitation is None:
        raise NotFound("There is no such open invitation.")
    _remove_workspaces(invitation, [workspace])
    _record(actor, "invitation.withdrawn", invitation, workspace)
    return invitation


def find_invitation(secret: str) -> Invitation:
    """Returns the invitation behind a link, or raises the reason why it cannot be accepted."""
    invitation = Invitation.objects.filter(hash=hash_of(secret)).first()
    if invitation is None:
        raise NotFound("There is no invitation at this link. Check that you copied all of it.")
    if invitation.accepted_at:
        raise Conflict("This invitation has already been used. Sign in instead.")
    if invitation.expires_at <= timezone.now():
        raise Conflict("This invitation has expired. Ask for a new one.")
    if invitation.revoked_at or not sender_may_invite(invitation):
        raise Conflict("This invitation was withdrawn or replaced by a newer one. Ask whoever sent it.")
    return invitation


@transaction.atomic
def accept(actor: Actor, secret: str) -> Invitation:
    user = require_signed_in(actor)
    lock_roles(find_invitation(secret).organization)
    # Read again under the lock, so that the link works once.
    invitation = find_invitation(secret)
    if user.email != invitation.email:
        raise Forbidden(f"This invitation is for {invitation.email}, and you are signed in as {user.email}.")
    accounts.require_attachable(user, to=invitation.organization)
    for workspace in invitation.workspaces.all():
        _record(actor, "invitation.accepted", invitation, workspace)
        if not _holds(user, workspace, Role(invitation.role)):
            apply_role(actor, workspace, user, Role(invitation.role))
    invitation.accepted_at = timezone.now()
    invitation.save(update_fields=["accepted_at"])
    return invitation


@transaction.atomic
def accept_with_new_account(secret: str, password: str) -> User:
    invitation = find_invitation(secret)
    confined_to = None if invitation.emailed else invitation.organization
    try:
        user = User.objects.create_user(invitation.email, password, confined_to=confined_to)
    except IntegrityError:
        raise Conflict(f"{invitation.email} already has an account. Sign in, then open the link again.") from None
    accept(Actor(user), secret)
    return user


def _create(actor: Actor, workspaces: Sequence[Workspace], email: str, role: Role) -> tuple[Invitation, str]:
    user = User.objects.filter(email=email).first()
    if user and all(_holds(user, workspace, role) for workspace in workspaces):
        raise Conflict(f"{email} already has the {role} role or a higher one there. Nobody was invited.")
    organization = workspaces[0].organization
    for earlier in Invitation.objects.open().filter(email=email, workspaces__in=workspaces).distinct():
        _remove_workspaces(earlier, workspaces)
    secret = new_secret()
    invitation = organization.invitations.create(
        email=email,
        role=role,
        hash=hash_of(secret),
        emailed=False,
        invited_by=actor.user,
        expires_at=timezone.now() + INVITATION_LIFE,
    )
    invitation.workspaces.set(workspaces)
    for workspace in workspaces:
        _record(actor, "invitation.created", invitation, workspace)
    return invitation, public_url("invitation", secret=secret)


def _email(links: dict[Invitation, str], workspaces: Sequence[Workspace]) -> None:
    """Emails the links, and marks those that the mail server accepted. The rest are shown to the admin."""
    try:
        with mail.get_connection() as server:
            for invitation, link in links.items():
                context = {"invitation": invitation, "workspaces": workspaces, "link": link}
                body = render_to_string("orgs/members/invitation_email.txt", context)
                subject = f"Join {invitation.organization} on Korium"
                try:
                    mail.send_mail(subject, body, None, [invitation.email], connection=server)
                except SMTPRecipientsRefused:
                    continue
                invitation.emailed = True
                invitation.save(update_fields=["emailed"])
    except MAIL_ERRORS as error:
        logger.warning("Invitations could not be emailed: %s", error)


def _remove_workspaces(invitation: Invitation, workspaces: Sequence[Workspace]) -> None:
    invitation.workspaces.remove(*workspaces)
    if not invitation.workspaces.exists():
        invitation.revoked_at = timezone.now()
        invitation.save(update_fields=["revoked_at"])


def _holds(user: User, workspace: Workspace, role: Role) -> bool:
    held = stored_role(user, workspace)
    return held is not None and held.includes(role)


def _record(actor: Actor, action: str, invitation: Invitation, workspace: Workspace) -> None:
    details = {"person": invitation.email, "role": invitation.role}
    audit.record(actor, action, organization=invitation.organization, workspace=workspace, details=details)
