"""The distinct values of linked columns, so that each is reviewed once."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from reel_db.data import Mention
from reel_db.documents.cells import folded
from reel_db.documents.tables.layout import LinkedColumn
from reel_db.documents.tables.link_columns import is_doubtful


class DistinctValue(NamedTuple):
    column: LinkedColumn
    mention: Mention  # with the commonest spelling and answer
    times: int
    doubtful: bool  # also where its rows got different answers


def distinct_values(cells: Iterable[tuple[LinkedColumn, Mention]]) -> list[DistinctValue]:
    """Each column's values, whatever their case or spacing: the doubtful first, and then the most frequent."""
    counts = Counter[tuple[str, str, tuple[str, ...], bool]]()
    examples = {}
    listed = list(cells)
    shared = Counter([(id(column), id(mention)) for column, mention in listed])  # equal cells may share a mention
    for column, mention in listed:
        if (times := shared.pop((id(column), id(mention)), 0)) and mention.text:
            key = (column.heading, mention.text, tuple([link.id for link in mention.links]), is_doubtful(mention))
            counts[key] += times
            examples[key] = (column, mention)
    variants = defaultdict(list)
    for key, _ in counts.most_common():
        variants[key[0], folded(key[1])].append(key)
    values = [
        DistinctValue(
            *examples[keys[0]],
            sum(counts[key] for key in keys),
            any(doubtful or ids != keys[0][2] for _, _, ids, doubtful in keys),
        )
        for keys in variants.values()
    ]
    return sorted(
        values, key=lambda value: (not value.doubtful, -value.times, value.column.position, value.mention.text)
    )
