"""The text of an XML element, as a reader sees it."""

from lxml.etree import _Element as Element

# Other renderings of what is there already, and what only points elsewhere.
_UNREAD = frozenset({"annotation", "annotation-xml", "tex-math", "alt-text", "object-id", "fn", "inline-graphic"})
_SPACED = frozenset({"p", "break", "title", "label", "list-item", "term", "def", "subtitle", "DispFormula"})
_BEFORE_CITATION = (" ", "\n", "[", "(", ",", "-", "–", ";")


def name_of(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def text_of(element: Element | None, without: frozenset[str] = frozenset()) -> str:
    """Inline markup leaves its text. Elements named in `without` leave a space."""
    if element is None:
        return ""
    if not len(element):
        return element.text or ""
    in_formula = (
        str(element.tag).startswith("{http://www.w3.org/1998/Math/MathML}") or name_of(element) == "alternatives"
    )
    parts = [element.text or ""]
    for child in element:
        name = name_of(child)
        if name in without:
            parts.append(" ")
        elif name not in _UNREAD and not _is_raised_citation(child, name, parts[-1]):
            parts.append(f" {text_of(child, without)} " if name in _SPACED else text_of(child, without))
        parts.append(child.tail or "")
    return "".join(map(str.strip, parts) if in_formula else parts)


def _is_raised_citation(element: Element, name: str, before: str) -> bool:
    """Whether it is a reference's number that would join the word before it, as in "asthma12"."""
    if name == "sup":
        return element.find("{*}xref") is not None
    if name != "xref" or element.get("ref-type") not in ("bibr", "fn", "table-fn", "aff"):
        return False
    return element.find("{*}sup") is not None or bool(before and not before.endswith(_BEFORE_CITATION))
