from django.apps import AppConfig


class KoriumConfig(AppConfig):
    name = "korium"

    def ready(self) -> None:
        from korium.celery import app

        # Every `shared_task` publishes through the default application.
        app.set_default()
