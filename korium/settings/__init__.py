from korium.settings.accounts import *  # noqa: F403
from korium.settings.api import *  # noqa: F403
from korium.settings.base import *  # noqa: F403
from korium.settings.oauth import *  # noqa: F403
