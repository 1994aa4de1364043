"""One settings file, fed by the environment. docs/configuration.md lists the variables."""

import os
import warnings
from datetime import timedelta
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import django_stubs_ext
from csp.constants import NONE, SELF, UNSAFE_INLINE
from psycopg.conninfo import conninfo_to_dict

from cogneti_web.stack import database, environment, home
from monitor.lib import limits

django_stubs_ext.monkeypatch()  # Lets annotations subscript Django's classes.

PUBLIC_URL = home.public_url()
REDIS_URL = environment.redis_url()
DSN = database.dsn()
SECRET_KEY = os.environ.get("COGNETI_SECRET_KEY") or home.secret_key()
DATA_FOLDER = home.folder()
DEBUG = environment.debug()

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.postgres",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "axes",
    "django_htmx",
    "cogneti_web",
    "monitor",
    "monitor.calibration",
    "monitor.evidence",
    "monitor.operations",
    "monitor.otlp",
    "monitor.protocol",
    "memory.facts",
    "memory.learning",
    "memory.lens",
    "memory.proposals",
    "memory.skills",
]
MIDDLEWARE = [
    "cogneti_web.serving.middleware.token_routes",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
    "monitor.console.submissions.once",
]
ROOT_URLCONF = "cogneti_web.urls"
TIME_ZONE = "UTC"
USE_I18N = False
DATA_UPLOAD_MAX_MEMORY_SIZE = limits.BODY_BYTES
# Of the 50 ms that verifying facts may add to a read, the rest is for handing over to a worker.
FACTS_CHECKING_SECONDS = 0.035

# Database, tasks and live updates

_connection = conninfo_to_dict(DSN)
DATABASES = {
    "default": {
        "ENGINE": "django.db.backends.postgresql",
        "NAME": _connection.pop("dbname", "cogneti"),
        "USER": _connection.pop("user", ""),
        "PASSWORD": _connection.pop("password", ""),
        "HOST": _connection.pop("host", ""),
        "PORT": _connection.pop("port", ""),
        "CONN_HEALTH_CHECKS": True,
        # On a poor estimate, Postgres would spend a second compiling a millisecond's query.
        "ON_CONNECT": "SET jit = off",
        "OPTIONS": {
            **_connection,
            # Each connection is a Postgres process, so idle ones go soon.
            "pool": {"min_size": 0, "max_size": 16, "timeout": 10, "max_idle": 6},
        },
    }
}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

# With no retries, a request does not wait for a broker that is down. Workers still do.
CELERY_BROKER_TRANSPORT_OPTIONS: dict[str, Any] = {"visibility_timeout": 120, "max_retries": 0}
if REDIS_URL:
    CELERY_BROKER_URL = REDIS_URL
    CELERY_BROKER_TRANSPORT_OPTIONS |= {"socket_connect_timeout": 2, "socket_timeout": 5}
    CHANNEL_LAYERS = {
        "default": {
            "BACKEND": "channels_redis.core.RedisChannelLayer",
            # With a read timeout, idle websockets are dropped.
            "CONFIG": {"hosts": [{"address": REDIS_URL, "socket_timeout": None}]},
        }
    }
else:
    CELERY_BROKER_URL = "pgmq://localhost"  # The transport uses DATABASES.
    CELERY_BROKER_TRANSPORT = "cogneti_web.stack.broker:Transport"
    CELERY_BROKER_TRANSPORT_OPTIONS |= {"use_notify": True, "wait_time_seconds": 0}
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_TASK_DEFAULT_QUEUE = "default"
CELERY_TASK_ACKS_LATE = True
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_PREFETCH_MULTIPLIER = 16
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = CELERY_WORKER_REDIRECT_STDOUTS = False
CELERY_BEAT_SCHEDULER = "celery.beat:Scheduler"  # No schedule file for a crash to damage.

# Access

REQUESTS_PER_MINUTE = environment.rate_limit()  # For each token.
TRUSTED_PROXIES = environment.trusted_proxies()
AUTH_USER_MODEL = "monitor.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"}
]
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "django.contrib.auth.backends.ModelBackend",
]
# By name and address together, so that nobody can lock a colleague out from elsewhere.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=10)
AXES_RESET_ON_SUCCESS = AXES_DISABLE_ACCESS_LOG = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = AXES_ENABLE_ADMIN = False
AXES_SENSITIVE_PARAMETERS = ["username"]  # Passwords get typed there. The address is logged.
AXES_LOCKOUT_TEMPLATE = "registration/throttled.html"
LOGIN_URL = LOGOUT_REDIRECT_URL = "login"
LOGIN_REDIRECT_URL = "fleet"
# Other apps on localhost share the cookie jar.
SESSION_COOKIE_NAME = "cogneti_session"

_public = urlsplit(PUBLIC_URL)
_public_host = _public.netloc.removesuffix(f":{_public.port}")
_loopback = ["localhost", "127.0.0.1", "[::1]"]
ALLOWED_HOSTS = [*_loopback, _public_host, *environment.allowed_hosts()]
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
if _public.scheme == "https":
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_SSL_HOST = _public.netloc
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    # HSTS for subdomains, and preloading, would bind sites that are not Cogneti's.
    SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]
elif _public_host in _loopback:
    # These ask for TLS, and nothing leaves the machine.
    SILENCED_SYSTEM_CHECKS = ["security.W004", "security.W008", "security.W012", "security.W016"]
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "style-src": [SELF, UNSAFE_INLINE],  # Plotly styles its charts inline.
        "img-src": [SELF, "data:"],
        "base-uri": [NONE],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
        "object-src": [NONE],
    }
}

# Pages. A wheel carries templates and static files inside this package, a checkout beside it.

_package = Path(__file__).parent
_assets = _package if (_package / "templates").is_dir() else _package.parent
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_assets / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": ["django.templatetags.static", "monitor.console.tags"],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "monitor.console.context.frame",
            ],
        },
    }
]
FORM_RENDERER = "monitor.console.forms.Renderer"
_plotly = Path(getattr(find_spec("plotly"), "origin", "")).with_name("package_data")
STATIC_URL = "static/"
STATICFILES_DIRS = [_assets / "static", ("plotly", _plotly)]
WHITENOISE_USE_FINDERS = True
# WhiteNoise serves plain files, which Django's ASGI handler remarks on at every request.
warnings.filterwarnings("ignore", "StreamingHttpResponse must consume synchronous iterators")

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "apprise": {"propagate": False},
        "django": {"handlers": [], "level": "ERROR"},
        # Every scanner would leave a traceback. The page tells a person what to do.
        "django.security.DisallowedHost": {"level": "CRITICAL"},
    },
}
