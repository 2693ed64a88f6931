"""What every route works with: the database, and the options that `serve` was started with."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from itertools import groupby
from typing import Annotated, Any

from fastapi import Depends, HTTPException, Request

from reel_db.api import ReelDB
from reel_db.data import Concept, ConceptKey, Link
from reel_db.index.concepts import Index
from reel_db.index.search import Hit, search
from reel_db.options import LinkOptions, several

# Misspelt, so that the fuzzy paths load too.
_WARM_UP = "Acute liver failure after paracetamol, and zzyzx seizurs."


@dataclass(frozen=True)
class Service:
    db: ReelDB
    defaults: dict[str, Any]  # fields of `LinkOptions`
    has_graph: bool = True  # false with --ontology-file

    @property
    def writes(self) -> bool:
        return self.has_graph and LinkOptions(**self.defaults).write

    def require_writes(self) -> None:
        if not self.writes:
            raise HTTPException(403, "This service stores nothing: start it without --no-write or --ontology-file.")

    def options(self, **asked: Any) -> dict[str, Any]:
        """The defaults, overridden by those of a request's options that are not None."""
        if asked.get("write"):
            self.require_writes()
        options = self.defaults | {name: value for name, value in asked.items() if value is not None}
        if asked.get("ontology") and (paths := several(options.get("model", ()))):
            # A model for an ontology that the request leaves out would be an error.
            models, indexes = self.db.job(LinkOptions(**self.defaults)).recipe.models, self.indexes(asked["ontology"])
            options["model"] = [
                path for path, model in zip(paths, models, strict=True) if any(map(model.fits, indexes))
            ]
        return options

    def ontologies(self, names: Sequence[str] | None) -> Sequence[str]:
        """Those that a request names, or else those that `serve` was given. Empty means all."""
        return names or several(self.defaults.get("ontology", ()))

    def indexes(self, names: Sequence[str] | None = None) -> list[Index]:
        return self.db.indexes(self.ontologies(names))

    def concepts(self, found: Iterable[Link | Hit | ConceptKey]) -> dict[tuple[str, str], Concept]:
        """Each concept by (ontology, id), with one round trip for each ontology."""
        keys = sorted({(item.ontology, item.id) for item in found})
        return {
            (ontology, concept.id): concept
            for ontology, group in groupby(keys, lambda key: key[0])
            for concept in self.db.concepts(ontology, [identifier for _, identifier in group])
        }

    def described(self, found: Iterable[Hit | ConceptKey]) -> list[dict[str, Any]]:
        """Concepts as JSON, with their synonyms, definitions and parents."""
        return [
            {"ontology": ontology} | asdict(concept) | {"synonyms": [name._asdict() for name in concept.synonyms]}
            for (ontology, _), concept in self.concepts(found).items()
        ]

    def defined(self, found: Sequence[Link] | Sequence[Hit]) -> list[dict[str, Any]]:
        """Links or hits as JSON, each with its concept's definition."""
        definitions = {key: concept.definition for key, concept in self.concepts(found).items()}
        return [item._asdict() | {"definition": definitions.get((item.ontology, item.id), "")} for item in found]

    def warm(self) -> None:
        """Build and load all that the first request would wait for, and meet any fault in the options now."""
        options = self.options(write=False)
        self.db.link(_WARM_UP.split(","), **options)
        self.db.annotate(_WARM_UP, **options)
        search(self.indexes(), _WARM_UP)


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


Served = Annotated[Service, Depends(_service)]
