from django.urls import URLPattern, path

from memories.importing import views

pages = [
    path("import/", views.import_page, name="import"),
    path("import/make-searchable/", views.make_searchable_action, name="make-searchable"),
    path("import/<uuid:job_id>/", views.job_page, name="import-job"),
    path("import/<uuid:job_id>/act/", views.act_on_job, name="import-act"),
    path("import/<uuid:job_id>/refusals/", views.refusals_file, name="import-refusals"),
]
rest: list[URLPattern] = []
