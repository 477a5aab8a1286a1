from django.urls import path

from ranking.tuning import views
from ranking.tuning.api import DiagnosisView, PreviewView, QuestionsView, QuestionView, SweepJobView, SweepView

pages = [
    path("settings/model/comparison/", views.model_comparison, name="compare-models"),
    path("settings/tuning/preview/", views.preview_part, name="tuning-preview"),
    path("settings/tuning/findings/", views.findings_part, name="tuning-findings"),
    path("settings/tuning/sweep/", views.start_sweep, name="tuning-sweep"),
    path("settings/tuning/answers/", views.mark_answer, name="mark-answer"),
    path("settings/tuning/answers/unmark/", views.unmark, name="unmark-answer"),
    path("settings/tuning/questions/<int:question_id>/remove/", views.remove, name="remove-question"),
    path("settings/tuning/replace/<uuid:old_id>/<uuid:new_id>/", views.replace_old_one, name="replace-old-one"),
]
rest = [
    path("questions/", QuestionsView.as_view(), name="api-questions"),
    path("questions/<int:question_id>/", QuestionView.as_view(), name="api-question"),
    path("questions/<int:question_id>/diagnosis/", DiagnosisView.as_view(), name="api-diagnosis"),
    path("tuning/preview/", PreviewView.as_view(), name="api-preview"),
    path("tuning/sweep/", SweepView.as_view(), name="api-sweep"),
    path("tuning/sweep/<uuid:sweep_id>/", SweepJobView.as_view(), name="api-sweep-job"),
]
