from django.urls import path

from orgs.workspaces import api, views

pages = [
    path("members/workspace/", views.change_workspace, name="workspace-change"),
    path("workspace-choices/<slug:field>/", views.workspace_choices, name="workspace-choices"),
    path("workspace-options/<slug:purpose>/", views.workspace_options, name="workspace-options"),
]
rest = [path("", api.OneWorkspace.as_view(), name="api-workspace")]
site = [
    path("w/<slug:org>/", views.organization_page, name="organization"),
    path("people/<slug:org>/<int:person_id>/remove/", views.remove_person, name="person-remove"),
    path("api/v1/orgs/", api.Organizations.as_view(), name="api-organizations"),
    path("api/v1/orgs/<slug:org>/workspaces/", api.Workspaces.as_view(), name="api-workspaces"),
]
