from django.urls import path

from korium.web.memory import views

pages = [
    path("memories/<uuid:memory_id>/", views.memory_page, name="memory"),
    path("memories/<uuid:memory_id>/card/", views.memory_card, name="memory-card"),
    path("memories/<uuid:memory_id>/replace/", views.replace_memory, name="memory-replace"),
    path("memories/<uuid:memory_id>/details/", views.edit_details, name="memory-details"),
    path("memories/<uuid:memory_id>/copy/", views.copy_to_workspace, name="memory-copy"),
    path("memories/<uuid:memory_id>/act/<slug:action>/", views.act, name="act"),
]
