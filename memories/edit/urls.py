from django.urls import path

from memories.edit import api
from memories.edit.actions import ACTS

rest = [
    path(f"memories/<uuid:memory_id>/{name}/", api.act_view(name).as_view(), name=f"api-memory-{name}") for name in ACTS
]
