from collections.abc import Callable
from functools import lru_cache

from django.http import HttpRequest, HttpResponseBase, JsonResponse
from django.urls import Resolver404, resolve

Handler = Callable[[HttpRequest], HttpResponseBase]
TOKEN_PREFIXES = ("/api/", "/v1/", "/metrics", "/healthz")
_resolve = lru_cache(maxsize=256)(resolve)


def token_routes(browser_stack: Handler) -> Handler:
    """Routes for programs skip the browser's middleware, which every agent would wait for."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        takes_token = request.path_info.startswith(TOKEN_PREFIXES)
        return serve_token_route(request) if takes_token else browser_stack(request)

    return middleware


def serve_token_route(request: HttpRequest) -> HttpResponseBase:
    try:
        match = request.resolver_match = _resolve(request.path_info)
    except Resolver404:
        return JsonResponse({"detail": "There is no such route."}, status=404)
    response: HttpResponseBase = match.func(request, *match.args, **match.kwargs)
    response["X-Content-Type-Options"] = "nosniff"
    if content := getattr(response, "content", None):
        response["Content-Length"] = len(content)
    return response
