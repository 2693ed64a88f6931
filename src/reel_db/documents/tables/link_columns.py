"""The columns that linking adds to a table: their names, and what each row gets."""

import re
from collections.abc import Iterable, Mapping, Sequence

from reel_db.data import Link, Mention
from reel_db.documents import cells
from reel_db.text.placeholders import names_nothing

# In their order. Each heading is a prefix, "link_" and one of these, and "xref_" is followed by its own prefix.
FIELDS = (
    *("id", "name", "ontology", "score", "status", "about", "about_name", "match", "xref_"),
    *("review", "runners_up", "candidates", "curated", "auto", "column"),
)
ALWAYS = ("id", "name", "ontology", "score", "status", "about", "match", "auto")
DOUBTFUL = "doubtful"
SURE_SCORE = 0.8  # a link that scores less is worth a look; the review queue draws the same line
RUNNERS_UP = 3
# As people, R and pandas write an empty cell. Letter case counts, since "Na" is sodium.
NO_LINK = frozenset({"", "-", "-1", "NA", "N/A", "n/a", "<NA>", "NaN", "nan", "none", "None", "NULL", "null"})

_HEADING = re.compile(
    rf"(.*?)link[_ ]({'|'.join(field.replace('_', '[_ ]') for field in FIELDS if field != 'xref_')}|xref_(.+))",
    re.IGNORECASE | re.DOTALL,
)

Group = dict[str, int]  # the position of each field among one column's link columns


def heading(prefix: str, field: str) -> str:
    return f"{prefix}link_{field}"


def groups(header: Sequence[str]) -> dict[str, Group]:
    """The columns that are named like link columns, by their prefix."""
    found: dict[str, Group] = {}
    for position, cell in enumerate(header):
        if match := _HEADING.fullmatch(cell.strip()):
            field = f"xref_{match[3]}" if match[3] else match[2].lower().replace(" ", "_")
            found.setdefault(match[1], {}).setdefault(field, position)
    return found


def written_by_us(group: Group) -> bool:
    """A user's own link_id and link_name must not be taken for the result of an earlier run."""
    return "id" in group and ("auto" in group or {"name", "ontology", "score"} <= group.keys())


def in_order(fields: Iterable[str]) -> list[str]:
    return sorted(fields, key=lambda field: (FIELDS.index("xref_" if field.startswith("xref_") else field), field))


def is_doubtful(mention: Mention) -> bool:
    """Whether a person should look: at a weak or broader link, or at text of which all or a part got no answer."""
    if mention.curated:
        return False
    answers = mention.links + mention.about
    if not answers:
        return not names_nothing(mention.text)
    return mention.incomplete or any(link.score < SURE_SCORE or link.match != "exact" for link in answers)


def runners_up(mention: Mention) -> list[Link]:
    taken = {link[:3] for link in mention.links + mention.about}
    return [link for link in mention.candidates or () if link[:3] not in taken]


def link_fields(mention: Mention, review: bool = False, doubtful: bool | None = None) -> dict[str, str]:
    """A mention's cells. Those for `review` are for a person rather than a program."""
    links, about = mention.links, mention.about
    fields = dict(zip(ALWAYS, cells.link_cells(links), strict=False))
    fields["status"] = mention.status or ""
    fields["about"] = "|".join([link.id for link in about])
    fields["match"] = "|".join([link.match for link in links])
    fields["auto"] = fields["id"]
    for xref in dict.fromkeys(xref for link in links for xref in link.xrefs):
        field = f"xref_{xref.partition(':')[0]}"
        fields[field] = f"{fields[field]}|{xref}" if field in fields else xref
    if mention.candidates is not None:
        fields["candidates"] = "|".join([link.id for link in mention.candidates])
    if mention.curated:
        fields["curated"] = "true"
    if review:
        doubtful = is_doubtful(mention) if doubtful is None else doubtful
        others = runners_up(mention)[:RUNNERS_UP] if doubtful else ()
        fields["review"] = DOUBTFUL if doubtful else ""
        fields["runners_up"] = "; ".join([f"{link.name} [{link.id}]" for link in others])
        if about:
            fields["about_name"] = "|".join([link.name for link in about])
    return fields


def score(cell: str) -> float | None:
    """A link_score cell as a number, to sort and filter by. A composite mention is as sure as its least sure part."""
    try:
        return min(map(float, cell.split("|")))
    except ValueError:
        return None


def is_edited(old: Mapping[str, str]) -> bool:
    """Whether someone changed a row's link_id since reel-db wrote it."""
    return "auto" in old and _parts(old["id"]) != _parts(old["auto"])


def awaits_loading(old: Mapping[str, str], mention: Mention) -> bool:
    """Whether a row holds an edit that the new link does not, and which would be lost if that were written."""
    if not is_edited(old):
        return False
    if not mention.curated:
        return True
    typed = set() if old["id"].strip() in NO_LINK else _parts(old["id"])
    ids = {cells.folded(link.id) for link in mention.links}
    if typed == ids:
        return False
    # She may have typed any name of the concept. So a correction made since is taken for hers, unless an id disagrees.
    corrected_since = ids != _parts(old["auto"]) or old.get("curated", "").lower() != "true"
    prefixes = tuple(each.partition(":")[0] + ":" for each in ids)
    other_id = any(part.startswith(prefixes) and part not in ids for part in typed)
    return not corrected_since or len(typed) != len(ids) or other_id


def other_wording(old: Mapping[str, str], mention: Mention) -> bool:
    """Whether an edit gives the new link neither by its id nor by its label, so that it may have meant another."""
    known = [cells.folded(word) for link in mention.links for word in link[:2]]
    unknown = (not any(part == word or f"[{word}]" in part for word in known) for part in _parts(old["id"]))
    return is_edited(old) and old["id"].strip() not in NO_LINK and any(unknown)


def _parts(cell: str) -> set[str]:
    return set(filter(None, map(cells.folded, cell.split("|"))))
