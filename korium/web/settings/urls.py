from django.urls import path

from korium.web.settings import views

pages = [
    path("settings/", views.settings_page, name="settings"),
    path("settings/fade/", views.save_fade, name="save-fade"),
    path("settings/fade/confirmations/", views.confirmed_processes, name="fade-confirmations"),
    path("settings/fade/changes/<int:change_id>/take-back/", views.take_back_change, name="take-back-fade"),
    path("settings/model/", views.save_model, name="save-model"),
    path("settings/language/", views.save_language, name="save-language"),
    path("settings/language/progress/", views.language_progress, name="language-progress"),
    path("settings/reconcile/", views.set_reconciling, name="reconcile"),
    path("settings/language-model/", views.switch_language_model, name="language-model"),
]
