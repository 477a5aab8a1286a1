"""Validated types for names, slugs, email addresses and roles."""

import unicodedata
from collections.abc import Collection
from itertools import chain, count
from typing import Annotated, Any

from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.utils.text import slugify
from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints

from orgs.inputs import FILLED
from orgs.models import Role
from orgs.models.workspaces import PERSONAL_SLUG


def _slug(value: str) -> str:
    if value == PERSONAL_SLUG:
        raise ValueError(f'"{PERSONAL_SLUG}" always means a person\'s own workspace. Choose another.')
    if not (value.isascii() and value.replace("-", "").isalnum() and value == value.lower() and value[0] != "-"):
        raise ValueError("Use lower-case letters, digits and hyphens, such as platform-team.")
    return value


def _email(value: str) -> str:
    # Django's validator lets these into a domain. Pasting brings them along, and nobody could type them to sign in.
    if not value.isprintable():
        raise ValueError(f"{value!r} holds an invisible character. Type the address again.")
    try:
        validate_email(value)
        value.rpartition("@")[2].encode("idna")  # As sending mail to it will.
    except (ValidationError, UnicodeError):
        raise ValueError(f"{value!r} is not an email address.") from None
    return value.lower()


def _lower_case(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _one_line(value: str) -> str:
    return " ".join(value.split())


Slug = Annotated[str, Field(max_length=50), FILLED, AfterValidator(_slug)]
Name = Annotated[str, Field(max_length=100), FILLED, AfterValidator(_one_line)]
Email = Annotated[str, StringConstraints(strip_whitespace=True, max_length=254), FILLED, AfterValidator(_email)]
RoleName = Annotated[Role, BeforeValidator(_lower_case)]


def name_key(name: str) -> str:
    """Returns a key that is equal for names that differ only in case, width or invisible characters."""
    return "".join(filter(str.isprintable, unicodedata.normalize("NFKC", name))).casefold()


def slug_from(name: str, fallback: str, taken: Collection[str] = ()) -> str:
    """Makes a free slug from a name's Latin letters and digits, or from `fallback` if it has none."""
    stem = slugify(name.replace("_", " "))[:44].rstrip("-") or fallback
    candidates = chain([stem], (f"{stem}-{number}" for number in count(2)))
    return next(slug for slug in candidates if slug != PERSONAL_SLUG and slug not in taken)
