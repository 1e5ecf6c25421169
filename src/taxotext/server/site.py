"""What `serve` and `label` share: the guards, a page with its scripts, and plain refusals."""

from importlib.metadata import version
from importlib.resources import read_text
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, Response

from taxotext.errors import InputError
from taxotext.evaluation.pages import render
from taxotext.server.guard import Guard, problem

_EXAMPLES = {"/predict": '{"texts": ["..."]}', "/explain": '{"text": "..."}'}


def guarded_app(
    page: str, local_name: str | None, openapi_url: str | None = "/openapi.json", **values: object
) -> FastAPI:
    """Return an application with the page of that name. `local_name` is as for `Guard`."""
    app = FastAPI(
        title="taxotext",
        version=version("taxotext"),
        openapi_url=openapi_url,
        docs_url=None,  # these two pages load scripts from other sites
        redoc_url=None,
        # Telemetry would record refused bodies and exceptions' messages.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.add_middleware(Guard, local_name=local_name)
    html = render("taxotext.server", f"{page}.html", **values)
    scripts = {
        name: read_text("taxotext.server", f"templates/{name}.js") for name in (page, "shared")
    }

    @app.get("/", include_in_schema=False)
    async def front() -> Response:
        # The rest of its policy is in the page itself.
        return HTMLResponse(html, headers={"Content-Security-Policy": "frame-ancestors 'none'"})

    @app.get("/{name}.js", include_in_schema=False)
    async def script(name: str) -> Response:
        if name not in scripts:
            return problem(404, "There is no such script.")
        return Response(scripts[name], media_type="text/javascript")

    @app.exception_handler(InputError)
    async def refused(request: Request, error: InputError) -> Response:
        return problem(422, str(error))

    @app.exception_handler(RequestValidationError)
    async def invalid(request: Request, error: RequestValidationError) -> Response:
        causes = " ".join(map(_cause, error.errors()[:3]))
        if example := _EXAMPLES.get(request.url.path):
            causes += f" Send a body like {example}; /openapi.json has the options."
        return problem(422, causes)

    return app


def _cause(error: dict[str, Any]) -> str:
    """Return one of Pydantic's errors as a sentence, without the value that was sent."""
    if error["type"] == "json_invalid":
        return f"The body is not valid JSON, at character {error['loc'][-1]}."
    place = ".".join(str(part)[:60] for part in error["loc"][1:]) or "The body"
    if error["type"] == "extra_forbidden":
        return f"There is no option {place!r}."
    return f"{place}: {error['msg'].replace(' after validation', '')}."
