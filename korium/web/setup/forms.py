from django import forms

from memories.models.index import Language
from orgs.sign_in.forms import NewPasswordForm


class FirstAdminForm(NewPasswordForm):
    name = forms.CharField(label="Organization’s name", max_length=100, widget=forms.TextInput({"dir": "auto"}))
    slug = forms.CharField(
        label="Short name",
        required=False,
        max_length=50,
        help_text="Used in links and commands. Leave it empty and Korium picks one.",
    )
    language = forms.ChoiceField(
        label="Language of your notes",
        choices=Language.choices,
        initial=Language.ENGLISH,
        required=False,
        widget=forms.RadioSelect,
        help_text="Choose Many languages if your team also writes in others: Korium then downloads a larger search "
        "model, of 480 MB. You can change this later in Settings.",
    )
    email = forms.EmailField(label="Your email", widget=forms.EmailInput({"autocomplete": "username"}))

    field_order = ["name", "slug", "language", "email", "password"]
