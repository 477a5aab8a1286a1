from typing import Any

from allauth.account import forms as allauth_forms
from django import forms
from django.contrib.auth.password_validation import validate_password
from django.db import transaction
from django.utils.functional import cached_property

from orgs import accounts
from orgs.models import User

PASSWORD_HINT = "At least 10 characters. A few unrelated words work well."


class _Plain(forms.Form):
    """Drops the placeholders with which allauth repeats each label, and its list of password rules."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        labels = {"oldpassword": "Current password", "password1": "New password", "password2": "New password, again"}
        for name, field in self.fields.items():
            field.widget.attrs.pop("placeholder", None)
            field.label = labels.get(name, field.label)
            field.help_text = PASSWORD_HINT if name == "password1" else ""


class LoginForm(_Plain, allauth_forms.LoginForm):
    pass


class ResetPasswordForm(_Plain, allauth_forms.ResetPasswordForm):
    pass


class ChangePasswordForm(_Plain, allauth_forms.ChangePasswordForm):
    pass


class SetPasswordForm(_Plain, allauth_forms.SetPasswordForm):
    pass


class _AnyPasswordKey:
    def check_token(self, user: User, key: str) -> bool:
        generators = (allauth_forms.default_token_generator, accounts.first_password_keys)
        return any(generator.check_token(user, key) for generator in generators)


class PasswordLinkForm(allauth_forms.UserTokenForm):
    """Accepts the key of a reset link, or of a new account's first link."""

    token_generator = _AnyPasswordKey()


class ResetPasswordKeyForm(_Plain, allauth_forms.ResetPasswordKeyForm):
    @cached_property
    def is_reset(self) -> bool:
        return not accounts.first_password_keys.check_token(self.user, self.temp_key)

    @cached_property
    def tokens_to_revoke(self) -> int:
        return self.user.tokens.filter(revoked_at=None).count() if self.is_reset else 0

    @transaction.atomic
    def save(self) -> None:
        # First, because the new password invalidates the key that `is_reset` checks.
        if self.is_reset:
            accounts.finish_password_reset(self.user)
        super().save()


class NewPasswordForm(forms.Form):
    password = forms.CharField(
        label="Choose a password",
        strip=False,
        help_text=PASSWORD_HINT,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )

    def __init__(self, data: Any, email: str = "") -> None:
        super().__init__(data)
        self.invited_email = email

    def clean_password(self) -> str:
        password = self.cleaned_data["password"]
        validate_password(password, User(email=self.cleaned_data.get("email", self.invited_email)))
        return password
