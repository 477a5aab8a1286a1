from django.urls import path

from memories.importing import api, views

pages = [
    path("import/", views.import_page, name="import"),
    path("import/make-searchable/", views.make_searchable_action, name="make-searchable"),
    path("import/<uuid:job_id>/", views.job_page, name="import-job"),
    path("import/<uuid:job_id>/act/", views.act_on_job, name="import-act"),
    path("import/<uuid:job_id>/refusals/", views.refusals_file, name="import-refusals"),
    path("import/<uuid:job_id>/notices/", views.notices_file, name="import-notices"),
]
rest = [
    path("imports/", api.ImportsView.as_view(), name="api-imports"),
    path("imports/<uuid:import_id>/", api.ImportView.as_view(), name="api-import"),
]
