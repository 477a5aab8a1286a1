"""Finding and masking credentials."""

import pytest

from memories.core.credentials import credential_in, mask_credentials

# Put together here, so that no scanner takes this file for a leak.
BODY = "\n".join(["MIIEvQIBADANBgkqhkiG9w0BAQEFAASC" * 2] * 25)
HEADER, FOOTER = "-----BEGIN RSA " + "PRIVATE KEY-----", "-----END RSA " + "PRIVATE KEY-----"
SECRETS = [
    ("AWS Access Key", "AKIA" + "Q" * 16),
    ("Anthropic API Key", "sk-ant-" + "api03-" + "a1B2" * 24),
    ("GitHub Token", "ghp_" + "a1B2" * 9),
    ("GitHub Token", "github_pat_" + "a1B2" * 21),
    ("JSON Web Token", "eyJ" + "hbGciOiJIUzI1NiJ9.eyJ" + "zdWIi" * 400 + ".c2lnbmF0dXJl"),
    ("NPM Token", "npm_" + "a1B2" * 9),
    ("OpenAI Token", "sk-" + "a1B2" * 5 + "T3Blbk" + "FJ" + "a1B2" * 5),
    ("Private Key", f"{HEADER}\n{BODY}\nAb==\n{FOOTER}"),
    ("Private Key", f"{HEADER}\n{BODY}"),
    ("Slack Token", "xoxb-" + "1234-5678-abcdef"),
    ("Stripe Access Key", "sk_live_" + "a1B2" * 25),
]


@pytest.mark.parametrize(("kind", "secret"), SECRETS, ids=[kind for kind, _ in SECRETS])
def test_a_credential_is_masked_whole_and_the_words_around_it_stay(kind, secret):
    text = f"Why does {secret} fail, and ({secret}) too?"
    assert credential_in([text]) == kind
    assert mask_credentials(text) == "Why does [masked] fail, and ([masked]) too?"


@pytest.mark.parametrize(
    "url", ["postgres://app:{}@host/db", "redis://:{}@10.0.0.1:6379", "smtp://me@example.com:{}@mail.example.com"]
)
@pytest.mark.parametrize("password", ["secret", "p@ss!w0rd#1", "12345", "%40x9", "$2b9"])
def test_a_password_in_a_url_is_a_credential(url, password):
    text = f"Connect to {url.format(password)}, or ask ops@example.com."
    assert credential_in([text]) == "Password in a URL"
    masked = mask_credentials(text)
    assert masked == f"Connect to {url.format('[masked]')}, or ask ops@example.com."
    assert credential_in([masked]) is None


@pytest.mark.parametrize(
    "text",
    [
        "postgres://app:${DB_PASSWORD}@host, postgres://app:$DB_PASSWORD@host and postgres://app:<password>@host",
        "postgres://user:password@host, postgres://app:****@host and postgres://app:PASSWORD@host",
        "ssh://git@example.com:22/repo and http://localhost:8080/@ada and http://localhost:8080?to=a@example.com",
        '{"url":"http://localhost:3000","mail":"ada@example.com"}',
        "docker://ubuntu:22.04@sha256:0123",
        "",
    ],
)
def test_placeholders_ports_and_addresses_are_left_alone(text):
    assert credential_in([text]) is None
    assert mask_credentials(text) == text
