"""What a cell is cut into."""

from typing import NamedTuple

from reel_db.data import Link


class Piece(NamedTuple):
    text: str
    status: str | None = None
    narrower: bool = False  # the cell says more than this text does, such as a stage
    identified: tuple[Link, ...] | None = None  # for an id, the concepts that have it. Several make it ambiguous.


class CellRewrite(NamedTuple):
    """A way to read a text. It holds only if each of `names` is a name, and of a chemical if `chemical`."""

    pieces: list[Piece]
    names: tuple[str, ...] = ()
    chemical: bool = False
    firm: bool = False  # it holds even where the text is a name
    no_names: tuple[str, ...] = ()  # it holds only if none of these is a name
