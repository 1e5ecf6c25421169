"""The routes of `taxotext label`. Only its own page calls them."""

from typing import Annotated, Literal

from fastapi import FastAPI
from pydantic import Field

from taxotext.server.cards import Card
from taxotext.server.labelling import Labelling
from taxotext.server.schemas import Strict, Text
from taxotext.server.site import guarded_app

Key = Annotated[
    str, Field(pattern=r"^\d{1,20}$")
]  # as text, since it has too many digits for JavaScript


class About(Strict):
    id: Key


class Decision(About):
    answer: Annotated[list[int], Field(min_length=1)] | Literal["none", "skip"]


class Showing(Strict):
    id: Key | None = None


class Query(Strict):
    words: Text = Field(max_length=200)


def create_label_app(labelling: Labelling, local_name: str | None) -> FastAPI:
    app = guarded_app("label", local_name, openapi_url=None, file=labelling.file.path.name)

    @app.post("/state")
    def state(showing: Showing) -> dict[str, object]:
        return labelling.state(int(showing.id) if showing.id else None)

    @app.post("/decide")
    def decide(decision: Decision) -> dict[str, object]:
        return labelling.decide(int(decision.id), decision.answer)

    @app.post("/undo")
    def undo(about: About) -> dict[str, object]:
        return labelling.undo(int(about.id))

    @app.post("/search")
    def search(query: Query) -> list[Card]:
        return labelling.index.search(query.words)

    return app
