from django.urls import path

from korium.hook import api, views

rest = [path("chats/", api.ChatsView.as_view(), name="api-chats")]
site = [
    path("connect/korium-hook.py", views.hook_script, name="hook-script"),
    # The address in install commands that people saved from version 0.1.
    path("static/connect/korium-hook.py", views.hook_script),
]
