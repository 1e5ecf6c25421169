"""The bodies of requests and responses, from which the OpenAPI document is made."""

import math
import re
from datetime import datetime
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from taxotext.limits import MAX_REQUEST_GUESSES, MAX_REQUEST_TEXTS

_SURROGATE = re.compile("[\ud800-\udfff]")


def _mended(value: object) -> object:
    """Replace half of an emoji, as cut-off posts have, in the way that JSON Lines are read."""
    return _SURROGATE.sub("\ufffd", value) if isinstance(value, str) else value


def _is_missing(value: object) -> bool:
    return value is None or (isinstance(value, float) and math.isnan(value))


Text = Annotated[str, BeforeValidator(_mended)]
# A missing text is an empty one, as in a file or in Python.
Document = Annotated[Text, BeforeValidator(lambda value: "" if _is_missing(value) else value)]
Categories = Annotated[list[Text], Field(max_length=MAX_REQUEST_TEXTS)]


class Strict(BaseModel):
    # A misspelt option must not be passed over.
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)


class PredictRequest(Strict):
    texts: list[Document] = Field(max_length=MAX_REQUEST_TEXTS)
    top_k: int | None = Field(None, ge=1, le=MAX_REQUEST_GUESSES, description="The best guesses.")
    min_confidence: float | None = Field(
        None, ge=0, le=1, description="Back off to the deepest category that is this sure."
    )
    precision: float | None = Field(
        None, gt=0, le=1, description="Add a decision, so that this share of accepted is right."
    )
    only: Categories = Field([], description="Answer only within these categories.")
    exclude: Categories = Field([], description="Never answer within these categories.")


class ExplainRequest(Strict):
    text: Text


class Prediction(BaseModel):
    labels: list[str]
    confidences: list[float]
    names: list[str] | None = Field(None, description="Where the labels are ids.")
    decision: Literal["accept", "review"] | None = Field(None, description="With `precision`.")
    suggestions: list[str] | None = Field(None, description="With `precision` or `min_confidence`.")


class PredictResponse(BaseModel):
    predictions: list[Prediction]


class ModelInfo(BaseModel):
    file: str
    loaded: datetime
    multilabel: bool
    settings: dict[str, str] = Field(description="As `taxotext inspect` shows them.")
    labels: list[str] = Field(description="The categories that can be predicted.")


class Health(BaseModel):
    status: Literal["ok"] = "ok"
    loaded: datetime
    stale: bool = Field(description="The file has changed and cannot be loaded.")


class Problem(BaseModel):
    detail: str
