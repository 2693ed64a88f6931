"""Labels with one word turned into its opposite, which must not link back to the label's concept."""

import re
from collections.abc import Sequence

import numpy as np

from reel_db.data import Document, Mention
from reel_db.index.concepts import Index
from reel_db.linker.auto.swaps import Usage
from reel_db.text.phrases import Phrases

Pairs = Sequence[tuple[str, str]]


def pairs(listed: str) -> Pairs:
    return [(pair.partition("/")[0], pair.partition("/")[2]) for pair in listed.split()]


# Errors on these were read, and the linker was changed for their kinds.
COMMON_OPPOSITES = pairs(
    """increased/decreased high/low normal/abnormal positive/negative benign/malignant acute/chronic with/without
    left/right early/late upper/lower primary/secondary dominant/recessive elevated/reduced congenital/acquired
    sensory/motor spastic/flaccid generalized/localized familial/sporadic atrial/ventricular prenatal/postnatal"""
)
# No example that the ranker is fitted on flips one of these words.
HELD_OUT_OPPOSITES = pairs(
    """proximal/distal anterior/posterior medial/lateral internal/external central/peripheral short/long
    agonist/antagonist systolic/diastolic afferent/efferent thick/thin narrow/broad mature/immature male/female
    unilateral/bilateral superficial/deep dorsal/ventral juvenile/adult complete/partial inner/outer mild/severe"""
)
# Nothing was changed for these: their errors are counted, and not read.
UNREAD_OPPOSITES = pairs(
    """axonal/demyelinating obstructive/restrictive ischemic/hemorrhagic viral/bacterial tonic/clonic varus/valgus
    smooth/striated vocal/silent rostral/caudal cranial/sacral somatic/germline cystic/solid stable/unstable
    lytic/sclerotic squamous/glandular continuous/intermittent pure/mixed dense/sparse coarse/fine
    lethal/viable gastric/duodenal aortic/mitral maxillary/mandibular tibial/fibular soluble/membrane hot/cold
    red/yellow progressive/static single/multiple acidic/basic saturated/unsaturated delayed/advanced"""
)


def flips(index: Index, opposites: Pairs) -> list[Document]:
    """Each mention's gold is the concept that it must not get. A flip that is a name itself is left out."""
    other, names = dict(opposites) | {b: a for a, b in opposites}, {name.lower() for name in index.names.all()}
    labels, documents = np.flatnonzero(index.name_kind == 0), []
    for label, identifier in zip(index.names.take(labels), index.ids.take(index.name_concept[labels]), strict=True):
        words = re.split(r"\b", label.lower())
        flipped = "".join(other.get(word, word) for word in words)
        if sum(word in other for word in words) == 1 and flipped not in names:
            documents.append(Document([Mention(flipped, gold=(identifier,))]))
    return documents


def without_pairs(usage: Usage, hidden: Pairs) -> Usage:
    """The shipped swaps, as if no source had shown those pairs."""
    swaps, keys = usage.swaps(), Phrases([word for pair in hidden for word in pair]).bags.reshape(-1, 2)
    return Usage.of(swaps.take(~np.isin(swaps.word + swaps.other, keys.sum(axis=1))), *usage.affixes)
