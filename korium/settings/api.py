"""Settings for the REST API and its OpenAPI description."""

REST_FRAMEWORK = {
    # orgs.http.api_views.ApiView authenticates, and each service checks its own rights.
    "DEFAULT_AUTHENTICATION_CLASSES": [],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "orgs.http.negotiation.AlwaysJson",
    "DEFAULT_PARSER_CLASSES": ["orgs.http.parsers.StrictJsonParser"],
    "DEFAULT_RENDERER_CLASSES": ["orgs.http.renderers.PydanticRenderer"],
    "EXCEPTION_HANDLER": "orgs.http.api_errors.handle_exception",
    "DEFAULT_SCHEMA_CLASS": "korium.api_docs.schema.RouteSchema",
    "TEST_REQUEST_DEFAULT_FORMAT": "json",
    "UNICODE_JSON": False,
    # Every reply is JSON, so ?format= is just an unknown parameter.
    "URL_FORMAT_OVERRIDE": None,
}

SPECTACULAR_SETTINGS = {
    "TITLE": "Korium",
    "VERSION": "1",
    "DESCRIPTION": (
        "Save, search and curate a team's memory. Send `Authorization: Bearer TOKEN` with every request. "
        "Times are ISO 8601 with a zone, an unknown field is invalid, and a list's `next` is its next page's URL."
    ),
    # pydantic writes JSON Schema 2020-12, which OpenAPI takes from 3.1 on.
    "OAS_VERSION": "3.1.0",
    "COMPONENT_SPLIT_PATCH": False,
    "POSTPROCESSING_HOOKS": ["korium.api_docs.error_replies.describe_refusals"],
}
