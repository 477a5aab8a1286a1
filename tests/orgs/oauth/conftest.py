"""An OAuth client that takes each step by hand, so that a test can take one wrongly."""

import base64
import hashlib
from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest
from django.test import Client, RequestFactory
from rest_framework.request import Request

from orgs.oauth.grants import McpAuthentication

ORIGIN = "http://testserver"
CALLBACK = "http://127.0.0.1:4100/callback"
VERIFIER = "v" * 50


class OAuthClient:
    def __init__(self, person, **metadata):
        self.http, self.browser = Client(), Client()
        self.browser.force_login(person.user)
        metadata = {
            "client_name": "Editor",
            "redirect_uris": [CALLBACK],
            "token_endpoint_auth_method": "none",
        } | metadata
        self.registered = self.http.post("/oauth/register/", metadata, content_type="application/json")
        self.id = self.registered.json().get("client_id")

    def address(self, **changes):
        challenge = base64.urlsafe_b64encode(hashlib.sha256(VERIFIER.encode()).digest()).decode().rstrip("=")
        asked = {"client_id": self.id, "redirect_uri": CALLBACK, "response_type": "code", "state": "s 1"}
        asked |= {"code_challenge": challenge, "code_challenge_method": "S256", "resource": f"{ORIGIN}/mcp"} | changes
        return "/oauth/authorize/?" + urlencode({name: value for name, value in asked.items() if value})

    def ask(self, consent=None, **changes):
        """The person answers the consent page."""
        return self.browser.post(
            self.address(**changes), {"decision": "allow", "workspace": "acme/platform"} | (consent or {})
        )

    def told(self, consent=None, **changes):
        """The parameters with which the person is sent back."""
        return dict(parse_qsl(urlsplit(self.ask(consent, **changes)["Location"]).query))

    def post(self, route, **form):
        form = urlencode({"client_id": self.id} | form)
        return self.http.post(f"/oauth/{route}/", form, content_type="application/x-www-form-urlencoded")

    def exchange(self, code, **changes):
        form = {"grant_type": "authorization_code", "code": code, "code_verifier": VERIFIER, "redirect_uri": CALLBACK}
        return self.post("token", **form | changes).json()

    def sign_in(self, **consent):
        return self.exchange(self.told(consent)["code"])

    def refresh(self, tokens, **changes):
        return self.post("token", grant_type="refresh_token", refresh_token=tokens["refresh_token"], **changes).json()

    @staticmethod
    def actor(tokens):
        """Who /mcp takes the holder of these tokens for."""
        request = RequestFactory().post("/mcp", headers={"Authorization": f"Bearer {tokens['access_token']}"})
        return McpAuthentication().authenticate(Request(request))[1]


@pytest.fixture
def register(cast):
    return lambda **metadata: OAuthClient(cast.member, **metadata)


@pytest.fixture
def editor(register):
    return register()
