import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "korium.settings")

# Only workers and beat import korium.tasks, and with it every feature.
app = Celery("korium", include=["korium.tasks"])
app.config_from_object("django.conf:settings", namespace="CELERY")
