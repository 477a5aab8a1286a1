from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from korium.hook.download import hook_source


@require_safe
def hook_script(request: HttpRequest) -> HttpResponse:
    return HttpResponse(hook_source(), content_type="text/plain; charset=utf-8")
