"""Settings, all from the environment. docs/configuration.md lists the variables."""

import os
import ssl
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urlsplit

import dj_database_url
from django.core.exceptions import ImproperlyConfigured

from korium.launcher.home import Home

env = Home.current().environment()

# onnxruntime otherwise sends usage events and a device id to its maker. It reads this when it is imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")


def number(name: str, default: int, minimum: int = 1) -> int:
    text = env.get(name, str(default))
    if not text.isdecimal() or int(text) < minimum:
        raise ImproperlyConfigured(f"{name} must be a whole number, at least {minimum}; it is {text!r}.")
    return int(text)


PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries templates/ and static/ inside the package; a checkout has them beside it.
ASSETS = PACKAGE if (PACKAGE / "templates").is_dir() else PACKAGE.parent

KORIUM_HOME = Home.current().path
KORIUM_PUBLIC_URL = env.get("KORIUM_PUBLIC_URL", "http://127.0.0.1:8000").rstrip("/")
KORIUM_EMBEDDING_MODEL = env.get("KORIUM_EMBEDDING_MODEL", "Xenova/all-MiniLM-L6-v2")
KORIUM_EMBEDDING_FILE = env.get("KORIUM_EMBEDDING_FILE", "onnx/model_quantized.onnx")
KORIUM_EMBEDDING_POOLING = env.get("KORIUM_EMBEDDING_POOLING", "mean")
KORIUM_EMBEDDING_QUERY_PREFIX = env.get("KORIUM_EMBEDDING_QUERY_PREFIX", "")
KORIUM_EMBEDDING_TEXT_PREFIX = env.get("KORIUM_EMBEDDING_TEXT_PREFIX", "")
KORIUM_MULTILINGUAL_MODEL = env.get("KORIUM_MULTILINGUAL_MODEL", "")
KORIUM_RERANKER_MODEL = env.get("KORIUM_RERANKER_MODEL", "")
KORIUM_RERANKER_FILE = env.get("KORIUM_RERANKER_FILE", "model.safetensors")
KORIUM_EXACT_SCAN_LIMIT = number("KORIUM_EXACT_SCAN_LIMIT", 15000, minimum=0)
KORIUM_VECTOR_CACHE_MB = number("KORIUM_VECTOR_CACHE_MB", 110, minimum=0)
KORIUM_REQUESTS_PER_MINUTE = number("KORIUM_REQUESTS_PER_MINUTE", 6000)
KORIUM_IMPORT_MAX_BYTES = number("KORIUM_IMPORT_MAX_BYTES", 1024**3)
KORIUM_LLM_URL = env.get("KORIUM_LLM_URL", "")
KORIUM_LLM_MODEL = env.get("KORIUM_LLM_MODEL", "")
KORIUM_LLM_API_KEY = env.get("KORIUM_LLM_API_KEY", "")
KORIUM_LLM_TIMEOUT = number("KORIUM_LLM_TIMEOUT", 30)
KORIUM_MAIL_CONFIGURED = "KORIUM_SMTP_URL" in env
KORIUM_METRICS_TOKEN = env.get("KORIUM_METRICS_TOKEN", "")
# One for each core, as far as the memory allows.
_gigabytes = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") // 1024**3
KORIUM_WEB_PROCESSES = number("KORIUM_WEB_PROCESSES", max(1, min(os.cpu_count() or 1, _gigabytes // 2, 8)))
KORIUM_WORKER_PROCESSES = number("KORIUM_WORKER_PROCESSES", 2)
# A machine's web processes share 48 connections, which leaves half of PostgreSQL's default 100 to all else.
_pool = min(max(48 // KORIUM_WEB_PROCESSES, 3), 20) if "IS_WEB_PROCESS" in env else 0
KORIUM_DATABASE_POOL = number("KORIUM_DATABASE_POOL", _pool, minimum=0)
KORIUM_STATEMENT_SECONDS = number("KORIUM_STATEMENT_SECONDS", 30, minimum=0)
KORIUM_BEAT_SECONDS = number("KORIUM_BEAT_SECONDS", 15)
KORIUM_SETTINGS_HOLD_SECONDS = number("KORIUM_SETTINGS_HOLD_SECONDS", 30)
REDIS_URL = env.get("REDIS_URL", "")

SECRET_KEY = env.get("KORIUM_SECRET_KEY", "")
DEBUG = False
ROOT_URLCONF = "korium.urls"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
USE_TZ = True
TIME_ZONE = "UTC"
USE_I18N = False
# Room for a 1 MB text whose every character is escaped in JSON.
DATA_UPLOAD_MAX_MEMORY_SIZE = 8 * 1024**2
# A larger body waits for its turn on disk, since any number of them may be waiting.
FILE_UPLOAD_MAX_MEMORY_SIZE = 200_000

_public = urlsplit(KORIUM_PUBLIC_URL)
if _public.scheme not in {"http", "https"} or not _public.hostname or _public.path:
    raise ImproperlyConfigured("KORIUM_PUBLIC_URL must be an address like https://korium.example.com, with no path.")
ALLOWED_HOSTS = [
    f"[{_public.hostname}]" if ":" in _public.hostname else _public.hostname,
    *("127.0.0.1", "localhost", "[::1]"),
    *env.get("KORIUM_ALLOWED_HOSTS", "").replace(",", " ").split(),
]
CSRF_TRUSTED_ORIGINS = [KORIUM_PUBLIC_URL]
if _public.scheme == "https":
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_SSL_HOST = _public.netloc
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

DEFAULT_FROM_EMAIL = env.get("KORIUM_MAIL_FROM", f"Korium <korium@{_public.hostname}>")
EMAIL_TIMEOUT = 10
if KORIUM_MAIL_CONFIGURED:
    _smtp = urlsplit(env["KORIUM_SMTP_URL"])
    _smtp_ports = {"smtp": 25, "smtp+starttls": 587, "smtps": 465}
    if _smtp.scheme not in _smtp_ports or not _smtp.hostname:
        raise ImproperlyConfigured("KORIUM_SMTP_URL must start with smtp://, smtp+starttls:// or smtps:// and a host.")
    EMAIL_HOST, EMAIL_PORT = _smtp.hostname, _smtp.port or _smtp_ports[_smtp.scheme]
    EMAIL_HOST_USER, EMAIL_HOST_PASSWORD = unquote(_smtp.username or ""), unquote(_smtp.password or "")
    EMAIL_USE_TLS, EMAIL_USE_SSL = _smtp.scheme == "smtp+starttls", _smtp.scheme == "smtps"
else:
    # Not the console: a message holds a link that signs someone in, and the console is a log.
    EMAIL_BACKEND = "django.core.mail.backends.dummy.EmailBackend"

INSTALLED_APPS = [
    "korium",
    "orgs",
    "memories",
    "ranking",
    "korium.support.apps.SupportAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.postgres",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "allauth",
    "allauth.account",
    "allauth.socialaccount",
    "allauth.socialaccount.providers.openid_connect",
    "django_htmx",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "guardian",
    "rest_framework",
]

MIDDLEWARE = [
    "korium.monitoring.middleware.answer_probes",
    "korium.monitoring.middleware.observe_requests",
    "django.middleware.security.SecurityMiddleware",
    "korium.rest_shortcut.answer_rest",
    "korium.outages.DatabaseOutageMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "orgs.http.history.browser_history_middleware",
    "orgs.http.repeats.RepeatedFormMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
]

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "style-src": ["'self'", "'unsafe-inline'"],
        "img-src": ["'self'", "data:"],
        "base-uri": ["'none'"],
        "object-src": ["'none'"],
        "frame-ancestors": ["'none'"],
    }
}

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]

STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS / "static"]
WHITENOISE_USE_FINDERS = True


def _database(url: str, wait_seconds: int, **options: int) -> dict[str, Any]:
    database: dict[str, Any] = dict(dj_database_url.parse(url, conn_health_checks=True))
    # Only the search's own statements are bound on the server, so only they get prepared.
    options |= {"prepare_threshold": 1, "connect_timeout": wait_seconds}
    database["OPTIONS"] = options | database.get("OPTIONS", {})
    # An HNSW scan must go on until it has a full page. The URL's own options come later, and so win.
    session = "-c hnsw.iterative_scan=relaxed_order -c jit=off"
    if KORIUM_DATABASE_POOL:
        # Only a web process has a pool. Workers and commands build indexes, which may take hours.
        session += f" -c statement_timeout={KORIUM_STATEMENT_SECONDS}s"
    database["OPTIONS"]["options"] = f"{session} {database['OPTIONS'].get('options', '')}"
    if KORIUM_DATABASE_POOL:
        from korium.pooled_connection import PooledConnection

        # Giving up on reconnecting lets the next request try at once, where the pool would back off for minutes.
        pool = {"min_size": 1, "max_size": KORIUM_DATABASE_POOL, "timeout": wait_seconds, "reconnect_timeout": 2}
        database["OPTIONS"]["pool"] = pool | {"connection_class": PooledConnection}
    return database


# A home that is not up has no database. Naming a missing socket keeps Django from trying the machine's own PostgreSQL.
_not_running = f"postgresql://korium@{quote(str(KORIUM_HOME / 'not-running'), safe='')}/korium"
DATABASES = {"default": _database(env.get("DATABASE_URL", _not_running), wait_seconds=10)}
if "DATABASE_REPLICA_URL" in env:
    # A replica that drops off the network is given up within seconds, where TCP would wait for many minutes.
    _vanishing = {"tcp_user_timeout": 3000, "keepalives_idle": 2, "keepalives_interval": 1, "keepalives_count": 2}
    DATABASES["replica"] = _database(env["DATABASE_REPLICA_URL"], wait_seconds=1, **_vanishing)

# Without a URL, Celery would look for RabbitMQ on this machine.
CELERY_BROKER_URL = REDIS_URL or "memory://"
if REDIS_URL.startswith("unix://"):
    CELERY_BROKER_URL = REDIS_URL.replace("unix://", "redis+socket://", 1).replace("?db=", "?virtual_host=")
if REDIS_URL.startswith("rediss://"):
    CELERY_BROKER_USE_SSL = {"ssl_cert_reqs": ssl.CERT_REQUIRED}  # Celery would otherwise accept any certificate.
CELERY_BROKER_TRANSPORT_OPTIONS = {
    # A broker that is down or silent may cost a request one second, and no retry.
    "socket_timeout": 1,
    "socket_connect_timeout": 1,
    "max_retries": 0,
    # Each acknowledgement that Redis missed would cost the worker a slot for good. Beat finishes lost jobs anyway.
    "ack_emulation": False,
}
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_PUBLISH_RETRY = False
CELERY_TASK_DEFAULT_QUEUE = "jobs"
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_WORKER_CANCEL_LONG_RUNNING_TASKS_ON_CONNECTION_LOSS = False

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "discreet": {
            "()": "korium.monitoring.logs.DiscreetFormatter",
            "error_messages": bool(number("KORIUM_LOG_ERROR_MESSAGES", 0, minimum=0)),
        }
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "discreet"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"level": "WARNING"},
        "django.request": {"level": "ERROR"},  # Refusals are in the request log already.
        "korium.requests": {"level": "INFO"},
        "uvicorn.error": {"level": "INFO"},
        "uvicorn.access": {"level": "WARNING"},  # It would hold queries and invitation links.
    },
}
