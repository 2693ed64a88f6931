"""What a document's own words say for a candidate: "newborn" for the distress syndrome of that name."""

import re
from functools import lru_cache

import numpy as np

from reel_db.arrays import Floats, Ints, group_max
from reel_db.index.concepts import Index
from reel_db.learning.features import Features
from reel_db.linker.method import Candidates, Surfaces

# A candidate is looked for in the text if it has this share of its best rival's probability, and a rival has as much.
MIN_SHARE = 0.05
# Characters that are read, which hold a long article and bound a book's cost.
MAX_READ = 60_000
_REMEMBERED = 50_000  # labels
# A word's first letters, which its other forms share.
_BEGINNING = re.compile(r"([a-z]{4,6})[a-z]*")


def prose_features(rows: Candidates, group: Ints, probability: Floats, surfaces: Surfaces, index: Index) -> Features:
    """Of the label's words that the mention lacks, those that the text has and lacks; and if it has the name whole."""
    size = len(group)
    close = probability >= MIN_SHARE * group_max(group, probability, size)[group]
    with_text = np.fromiter(map(bool, surfaces.contexts), bool)[surfaces.document[rows.surface]]
    open_to_doubt = close & with_text & (np.bincount(group, close)[group] > 1)
    wanted, read, text, counts = rows.take(open_to_doubt), -1, "", []
    places = zip(wanted.surface.tolist(), surfaces.document[wanted.surface].tolist(), strict=True)
    for (surface, document), label, name in zip(
        places, index.labels.take(wanted.concept), index.names.take(wanted.name), strict=True
    ):
        if document != read:
            read, text = document, surfaces.contexts[document][:MAX_READ].lower()
        mention, name = surfaces.texts[surface].lower(), name.lower().replace("_", " ")
        found = [word in text for word in _beginnings(label) if word not in mention]
        counts.append((sum(found), len(found) - sum(found), name not in mention and name in text))
    there, absent, whole = np.zeros((3, size), np.float32)
    there[open_to_doubt], absent[open_to_doubt], whole[open_to_doubt] = np.reshape(counts, (-1, 3)).T
    rivals = np.maximum(np.bincount(group, open_to_doubt), 1)
    features: Features = {}
    for key, values in {"words": there / (there + absent + 0.5), "absent": np.log1p(absent), "name": whole}.items():
        lead = (values - (np.bincount(group, values) / rivals)[group]) * open_to_doubt
        features |= {f"context.prose_{key}": values, f"context.prose_{key}_lead": lead}
    return features


@lru_cache(_REMEMBERED)
def _beginnings(label: str) -> tuple[str, ...]:
    return tuple(_BEGINNING.findall(label.lower()))
