from django.urls import path

from orgs.members import api, views

pages = [
    path("members/", views.members_page, name="members"),
    path("members/<int:person_id>/role/", views.change_role, name="member-role"),
    path("members/<int:person_id>/remove/", views.remove_member, name="member-remove"),
    path("members/invitations/<int:invitation_id>/withdraw/", views.withdraw_invitation, name="invitation-withdraw"),
]
rest = [
    path("members/", api.Members.as_view(), name="api-members"),
    path("members/<int:person_id>/", api.Member.as_view(), name="api-member"),
    path("invitations/", api.Invitations.as_view(), name="api-invitations"),
    path("invitations/<int:invitation_id>/", api.OneInvitation.as_view(), name="api-invitation"),
]
site = [
    path("invitations/<slug:secret>/", views.invitation_page, name="invitation"),
    path("api/v1/orgs/<slug:org>/people/<int:person_id>/", api.Person.as_view(), name="api-person"),
]
