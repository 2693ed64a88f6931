"""The one XML reader. It streams, expands no declared entity, and fetches nothing."""

from collections.abc import Iterator
from html.entities import html5

from lxml import etree
from lxml.etree import _Element as Element

from reel_db.documents import limits
from reel_db.documents.source import HEAD, LineError, Source
from reel_db.errors import InputError


def elements(source: Source, *tags: str) -> Iterator[tuple[int, Element]]:
    """The elements that have these tags, each with its line. Those already yielded are dropped from the tree."""
    parser = etree.XMLPullParser(
        ("end",),
        tag=tags,
        resolve_entities=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
        collect_ids=False,
    )
    chunk = source.raw.read(HEAD).lstrip()
    size = opened = 0  # since the last element that was wanted
    checked = False
    while True:
        fault: InputError | None = None
        try:
            parser.feed(chunk) if chunk else parser.close()
        except etree.XMLSyntaxError as error:
            cause = error.msg.partition(", line")[0].strip() if error.msg else "it is empty"
            fault = (
                limits.too_deep()
                if "Excessive depth" in cause
                else LineError(
                    f"This is not valid XML ({cause:.100}): correct it, or get a whole copy.", error.lineno or 0
                )
            )
        element = None
        for _, element in parser.read_events():
            if not checked:
                checked = _refuse_declarations(element)
            if next(element.iter(etree.Entity), None) is not None:
                _spell_entities(element)
            yield element.sourceline or 0, element
        if element is None:
            size, opened = size + len(chunk), opened + chunk.count(b"<") - chunk.count(b"</")
        else:
            size = opened = 0
            _drop_before(element)
        if fault or size > limits.MAX_RECORD or opened > limits.MAX_ELEMENTS:
            raise fault or limits.too_large()
        if not chunk:
            return
        chunk = source.raw.read(HEAD)


def _drop_before(element: Element) -> None:
    while (parent := element.getparent()) is not None:
        del parent[: parent.index(element)]
        element = parent


def _refused(name: str, line: int | None) -> LineError:
    return LineError(f"The XML entity {name!r:.40} is not expanded: write its text in its place.", line or 0)


def _refuse_declarations(element: Element) -> bool:
    declared = element.getroottree().docinfo.internalDTD
    for entity in declared.iterentities() if declared else ():
        if not entity.system_url:  # the others name a figure's file, and are refused only where they are used
            raise _refused(entity.name or "", 0)
    return True


def _spell_entities(element: Element) -> None:
    """Publishers' JATS has entities such as &alpha;, which its DTD takes from the same list as HTML."""
    for entity in list(element.iter(etree.Entity)):
        name = (entity.text or "").strip("&;")
        if (character := html5.get(f"{name};")) is None:
            raise _refused(name, entity.sourceline)
        entity.tail = character + (entity.tail or "")
    etree.strip_elements(element, etree.Entity, with_tail=False)
