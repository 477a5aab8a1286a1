from django.apps import AppConfig


class KoriumConfig(AppConfig):
    name = "korium"

    def ready(self) -> None:
        from korium.celery import app
        from memories.forget.traces import TRACES
        from ranking import traces

        TRACES.extend([traces.SAVED_QUESTIONS, traces.SEARCH_RECORDS])

        # Every `shared_task` publishes through the default application.
        app.set_default()
