"""The routes."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from importlib.resources import files
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse, Response

from taxotext.errors import InputError
from taxotext.evaluation.report import settings_table
from taxotext.model.explanation import Explanation, explain
from taxotext.server import schemas
from taxotext.server.guard import Guard, problem
from taxotext.server.served import ServedModel, WatchedModel
from taxotext.threads import available_cores

_QUICK_CHARACTERS = 1000
_PAGE_POLICY = (
    "default-src 'none'; script-src 'self'; connect-src 'self'; style-src 'unsafe-inline'; "
    "img-src data:; frame-ancestors 'none'"
)
_REFUSALS: dict[int | str, dict[str, Any]] = {
    status: {"model": schemas.Problem} for status in (413, 415, 422)
}


def create_app(watched: WatchedModel, local_name: str | None = "localhost") -> FastAPI:
    """Return the ASGI application. `local_name` is as for `Guard`."""
    app = FastAPI(
        title="taxotext",
        version=version("taxotext"),
        docs_url=None,  # these two pages load scripts from other sites
        redoc_url=None,
        # Telemetry would record refused bodies and exceptions' messages.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.add_middleware(Guard, local_name=local_name)
    # Off the event loop, so that a long request does not hold up the others.
    pool = ThreadPoolExecutor(max(2, available_cores()))
    static = files("taxotext.server") / "static"
    html, script = ((static / name).read_bytes() for name in ("page.html", "page.js"))

    @app.post("/predict", response_model=schemas.PredictResponse, responses=_REFUSALS)
    async def predict(request: schemas.PredictRequest) -> Response:
        """Give each text its labels and confidences, as `taxotext predict` does."""
        if _is_quick(request):
            return _predict(watched.current, request)
        return await asyncio.wrap_future(pool.submit(_predict, watched.current, request))

    @app.post("/explain", responses=_REFUSALS, name="explain")
    async def explain_text(request: schemas.ExplainRequest) -> Explanation:
        """Give one text's path, confidences and words, as `taxotext explain --json` does."""
        predictor = watched.current.predictor
        return await asyncio.wrap_future(pool.submit(explain, predictor, [request.text]))

    @app.get("/model")
    def model() -> schemas.ModelInfo:
        """Describe the model that answers now."""
        served = watched.current
        return schemas.ModelInfo(
            file=watched.path.name,
            loaded=served.loaded,
            multilabel=served.model.multilabel,
            settings={str(key): str(value) for key, value in settings_table(served.model).rows},
            labels=[served.spellings[each] for each in served.model.answerable.tolist()],
        )

    @app.get("/health")
    async def health() -> schemas.Health:
        return schemas.Health(loaded=watched.current.loaded, stale=watched.stale)

    @app.get("/", include_in_schema=False)
    async def page() -> Response:
        return HTMLResponse(html, headers={"Content-Security-Policy": _PAGE_POLICY})

    @app.get("/page.js", include_in_schema=False)
    async def page_script() -> Response:
        return Response(script, media_type="text/javascript")

    @app.exception_handler(InputError)
    async def refused(request: Request, error: InputError) -> Response:
        return problem(422, str(error))

    @app.exception_handler(RequestValidationError)
    async def invalid(request: Request, error: RequestValidationError) -> Response:
        causes = " ".join(map(_cause, error.errors()[:3]))
        example = '{"text": "..."}' if request.url.path == "/explain" else '{"texts": ["..."]}'
        return problem(422, f"{causes} Send a body like {example}; /openapi.json has the options.")

    return app


def _is_quick(request: schemas.PredictRequest) -> bool:
    """Return whether answering costs about as little as handing over to a thread."""
    short = len(request.texts) == 1 and len(request.texts[0]) <= _QUICK_CHARACTERS
    return short and not (request.only or request.exclude)


def _predict(served: ServedModel, request: schemas.PredictRequest) -> Response:
    options = request.top_k, request.min_confidence, request.precision
    answers = served.answers(*options, tuple(request.only), tuple(request.exclude))
    return JSONResponse({"predictions": answers.cells(request.texts, threads=1)})


def _cause(error: dict[str, Any]) -> str:
    """Return one of Pydantic's errors as a sentence, without the value that was sent."""
    if error["type"] == "json_invalid":
        return f"The body is not valid JSON, at character {error['loc'][-1]}."
    place = ".".join(str(part)[:60] for part in error["loc"][1:]) or "The body"
    if error["type"] == "extra_forbidden":
        return f"There is no option {place!r}."
    return f"{place}: {error['msg'].replace(' after validation', '')}."
