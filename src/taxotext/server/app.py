"""The routes of `taxotext serve`."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from fastapi import FastAPI
from fastapi.responses import JSONResponse, Response

from taxotext.evaluation.report import settings_table
from taxotext.model.explanation import Explanation, explain
from taxotext.server import schemas
from taxotext.server.served import ServedModel, WatchedModel
from taxotext.server.site import guarded_app
from taxotext.server.trying import tried
from taxotext.threads import available_cores

_QUICK_CHARACTERS = 1000
_REFUSALS: dict[int | str, dict[str, Any]] = {
    status: {"model": schemas.Problem} for status in (413, 415, 422)
}


def create_app(watched: WatchedModel, local_name: str | None = "localhost") -> FastAPI:
    """Return the ASGI application. `local_name` is as for `Guard`."""
    app = guarded_app("try", local_name)
    # Off the event loop, so that a long request does not hold up the others.
    pool = ThreadPoolExecutor(max(2, available_cores()))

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

    @app.post("/try", include_in_schema=False)
    async def try_text(request: schemas.ExplainRequest) -> dict[str, object]:
        return await asyncio.wrap_future(
            pool.submit(tried, watched.current.predictor, request.text)
        )

    return app


def _is_quick(request: schemas.PredictRequest) -> bool:
    """Return whether answering costs about as little as handing over to a thread."""
    short = len(request.texts) == 1 and len(request.texts[0]) <= _QUICK_CHARACTERS
    return short and not (request.only or request.exclude)


def _predict(served: ServedModel, request: schemas.PredictRequest) -> Response:
    options = request.top_k, request.min_confidence, request.precision
    answers = served.answers(*options, tuple(request.only), tuple(request.exclude))
    return JSONResponse({"predictions": answers.cells(request.texts, threads=1)})
