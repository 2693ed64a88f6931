"""Linking the columns of tables, and the corrections made in them."""

from functools import partial
from typing import TYPE_CHECKING, Unpack

from reel_db.api.linking import LinkMethods
from reel_db.options import LinkKeywords, takes_link_options

if TYPE_CHECKING:
    from pandas import DataFrame


class SheetMethods(LinkMethods):
    @takes_link_options
    def link_table(
        self,
        frame: "DataFrame",
        column: str,
        document_column: str | None = None,
        type_column: str | None = None,
        **options: Unpack[LinkKeywords],
    ) -> "DataFrame":
        """A copy of the frame with each row's link. Rows that share a document help to disambiguate each other."""
        from reel_db.sheets.frames import link_table

        return link_table(partial(self.link_all, **options), frame, column, document_column, type_column)
