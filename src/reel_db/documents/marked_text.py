"""A document as HTML with its mentions marked, for notebooks. All that came from a user or an ontology is escaped."""

from collections.abc import Iterator
from html import escape

from reel_db.data import Document, Mention

MAX_SHOWN = 200_000  # characters, as a long article has: a notebook saves every output in its file
MAX_LISTED = 200  # mentions that have no place in the text, and relations

# Translucent, so that they suit light and dark themes.
_COLOURS = {"chemical": "#3b82f640", "disease": "#f9731640", "": "#22c55e40", None: "#88888830"}
_LABEL = "font-size:.75em;opacity:.8;margin-left:.35em"


def render(document: Document) -> str:
    text = document.text[:MAX_SHOWN]
    placed = [m for m in document.mentions if m.start is not None and 0 <= m.start < (m.end or 0) <= len(text)]
    listed = [m for m in document.mentions if m.start is None or not text]
    source = " · ".join(str(value) for value in (document.id, document.journal, document.year) if value)
    parts = [f'<div style="opacity:.7;font-size:.85em">{escape(source)}</div>'] if source else []
    if text:
        cut = " …" * (len(document.text) > MAX_SHOWN)
        parts.append(f'<div style="white-space:pre-wrap">{"".join(_marked(text, placed))}{cut}</div>')
    parts += [f"<div>{_mark(mention.text, [mention])}</div>" for mention in listed[:MAX_LISTED]]
    if len(listed) > MAX_LISTED:
        parts.append(f"<div>and {len(listed) - MAX_LISTED:,} more mentions</div>")
    for found in (document.evidence or [])[:MAX_LISTED]:
        source, kind, target = map(escape, (found.source.name, found.type, found.target.name))
        parts.append(f'<div style="font-size:.85em">{source} <b>{kind}</b> {target} ({found.score:.2f})</div>')
    # The classes stop Jupyter from reading the text between two dollar signs as a formula.
    return f'<div class="tex2jax_ignore mathjax_ignore" style="line-height:1.9;max-width:60em">{"".join(parts)}</div>'


def _marked(text: str, mentions: list[Mention]) -> Iterator[str]:
    """Mentions that overlap share one mark, which has a label for each."""
    groups: list[tuple[int, int, list[Mention]]] = []
    for mention in sorted(mentions, key=lambda mention: (mention.start or 0, -(mention.end or 0))):
        start, end = mention.start or 0, mention.end or 0
        if groups and start < groups[-1][1]:
            groups[-1][2].append(mention)
            groups[-1] = (groups[-1][0], max(end, groups[-1][1]), groups[-1][2])
        else:
            groups.append((start, end, [mention]))
    position = 0
    for start, end, group in groups:
        yield escape(text[position:start]) + _mark(text[start:end], group)
        position = end
    yield escape(text[position:])


def _mark(words: str, mentions: list[Mention]) -> str:
    first = mentions[0]
    kind = (first.type or "").lower() if first.links or first.about else None
    style = f"background:{_COLOURS.get(kind, _COLOURS[''])};color:inherit;padding:.15em .3em;border-radius:.3em"
    style += ";outline:1px dashed" * bool(first.status)
    details = "\n".join(
        f"{link.name} ({link.id}, {link.ontology}), score {link.score:.2f}"
        for mention in mentions
        for link in mention.links + mention.about
    )
    labels = "".join(f'<span style="{_LABEL}">{escape(_label(mention))}</span>' for mention in mentions)
    return f'<mark style="{style}" title="{escape(details)}">{escape(words)}{labels}</mark>'


def _label(mention: Mention) -> str:
    ids = " + ".join(link.id + " (broader)" * (link.match == "broader") for link in mention.links + mention.about)
    return " ".join(filter(None, (mention.status, ids or "no link")))
