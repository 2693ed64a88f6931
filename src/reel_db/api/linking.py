"""Finding and linking mentions."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Unpack

from reel_db.api.corpus import Corpus, corpus_documents, one_document
from reel_db.api.session import Session
from reel_db.data import Document
from reel_db.options import LinkKeywords, LinkOptions, takes_link_options
from reel_db.running import stream
from reel_db.running.job import RunSettings
from reel_db.running.stream import OnError

if TYPE_CHECKING:
    from reel_db.linker.explain import Explanation


class LinkMethods(Session):
    @takes_link_options
    def link(self, document: Document | dict[str, Any] | Sequence[str], **options: Unpack[LinkKeywords]) -> Document:
        """Link one document: a `Document`, its JSON, or just a list of mentions."""
        [linked] = self.link_all([one_document(document)], **options)
        return linked

    @takes_link_options
    def link_all(
        self, corpus: Corpus, on_error: OnError | None = None, **options: Unpack[LinkKeywords]
    ) -> Iterator[Document]:
        """Link files or documents as they stream by, in order. With `on_error`, a bad document stops nothing."""
        return self._run(corpus, on_error, LinkOptions(**options), annotate=False)

    @takes_link_options
    def annotate(self, document: Document | dict[str, Any] | str, **options: Unpack[LinkKeywords]) -> Document:
        """Find the mentions in one document, or just its text, and link them."""
        [found] = self.annotate_all(
            [one_document({"text": document} if isinstance(document, str) else document)], **options
        )
        return found

    @takes_link_options
    def annotate_all(
        self, corpus: Corpus, on_error: OnError | None = None, **options: Unpack[LinkKeywords]
    ) -> Iterator[Document]:
        """Like `link_all`, but each document's mentions are those found in its text."""
        return self._run(corpus, on_error, LinkOptions(**options), annotate=True)

    @takes_link_options
    def explain(
        self, document: Document | dict[str, Any] | Sequence[str], **options: Unpack[LinkKeywords]
    ) -> list["Explanation"]:
        """Each distinct mention's candidates, the names that matched, and their neighbours. Nothing is stored."""
        from reel_db.linker.explain import explain

        chosen = LinkOptions(**options)
        job = self.job(chosen)
        with job.lock:
            return explain(job.linker, one_document(document), chosen.min_score)

    def _run(
        self, corpus: Corpus, on_error: OnError | None, options: LinkOptions, annotate: bool
    ) -> Iterator[Document]:
        settings = RunSettings(replace(options, write=self._writes(options)), annotate)
        return stream.run(self.job(options), settings, corpus_documents(corpus, on_error, annotate), on_error)
