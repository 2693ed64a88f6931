"""Finding and linking mentions."""

from collections.abc import Iterator, Sequence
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
        """Link the mentions of one document, store it, and return it.

        Args:
            document: A `Document`, which is changed in place, or its JSON as a dict, or just a list of mentions.
        """
        [linked] = self.link_all([one_document(document)], **options)
        return linked

    @takes_link_options
    def link_all(
        self, corpus: Corpus, on_error: OnError | None = None, **options: Unpack[LinkKeywords]
    ) -> Iterator[Document]:
        """Link and store many documents, in order. Nothing happens until the iterator that it returns is read.

        Args:
            corpus: A file or folder, or an iterable of paths, `Document`s and dicts.
            on_error: Called with the error for each document that cannot be read or stored. The run then goes on.
        """
        return self._run(corpus, on_error, LinkOptions(**options), annotate=False)

    @takes_link_options
    def annotate(self, document: Document | dict[str, Any] | str, **options: Unpack[LinkKeywords]) -> Document:
        """Find and link the mentions in one text, find their relations, store it all, and return the document.

        Args:
            document: A `Document`, which is changed in place, or its JSON as a dict, or just the text.
        """
        [found] = self.annotate_all(
            [one_document({"text": document} if isinstance(document, str) else document)], **options
        )
        return found

    @takes_link_options
    def annotate_all(
        self, corpus: Corpus, on_error: OnError | None = None, **options: Unpack[LinkKeywords]
    ) -> Iterator[Document]:
        """Annotate and store many texts, in order. Nothing happens until the iterator that it returns is read.

        Args:
            corpus: A file or folder; or a list of paths, texts, `Document`s and dicts; or a DataFrame's column; or a
                DataFrame with title and abstract columns. A lone string is always a path.
            on_error: Called with the error for each document that cannot be read or stored. The run then goes on.
        """
        return self._run(corpus, on_error, LinkOptions(**options), annotate=True)

    @takes_link_options
    def explain(
        self, document: Document | dict[str, Any] | Sequence[str], **options: Unpack[LinkKeywords]
    ) -> list["Explanation"]:
        """List each distinct mention's candidates, the names that matched, and their neighbours. Nothing is stored.

        Args:
            document: A `Document`, or its JSON as a dict, or just a list of mentions.
        """
        chosen = LinkOptions(**options)
        return self.job(chosen).explain(one_document(document), chosen.min_score)

    def _run(
        self,
        corpus: Corpus,
        on_error: OnError | None,
        options: LinkOptions,
        annotate: bool,
        curated: bool = True,
        relation_sets: bool = True,
    ) -> Iterator[Document]:
        job, settings = self.job(options, relation_sets), RunSettings(options, annotate, curated)
        job.check(settings)
        return stream.run(job, settings, corpus_documents(corpus, on_error, annotate), on_error)
