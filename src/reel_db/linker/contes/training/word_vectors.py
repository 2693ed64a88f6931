"""A model's word vectors: an encoder's, a file's, or learnt from the user's text with gensim."""

import io
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from os import fspath
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, cast

import numpy as np

from reel_db import files
from reel_db.data import Document
from reel_db.documents import read_documents, recognition
from reel_db.documents.source import HEAD, Source
from reel_db.errors import InputError, require
from reel_db.index.concepts import Index
from reel_db.learning.encoder import DEFAULT_ENCODER
from reel_db.linker.contes.options import ContesOptions
from reel_db.linker.contes.training.vector_files import Entry, Vectors, from_gensim, read_vectors
from reel_db.linker.contes.words import EncodedWords, TabledWords, WordEmbedding, ngrams
from reel_db.options import several
from reel_db.progress import progress
from reel_db.text.normalise import normal_forms

# Besides the words of its corpus and ontology, a model keeps this many of the commonest words, and as many n-grams.
# Published files hold millions, which would make it gigabytes.
MAX_KEPT = 100_000
# Texts or entries normalised at once.
BLOCK = 10_000

DEFAULT_DIMENSIONS = 200  # as in the word2vec vectors commonly trained on PubMed
# A small corpus needs many passes: as many as show this many words, within these bounds. gensim's default is 5.
WORDS_SEEN = 2_000_000
EPOCHS = (5, 50)
# gensim's 2 million n-gram buckets would take 1.6 GB, whatever the corpus. A word brings a few new n-grams.
BUCKETS_PER_WORD = 20
MAX_BUCKETS = 2_000_000


def choose(
    options: ContesOptions, documents: Sequence[Document], mentions: Sequence[Sequence[str]], index: Index
) -> tuple[str | None, WordEmbedding]:
    """The word vectors that the options ask for, and the encoder's name if they are an encoder's."""
    if options.word_vectors is None and options.word_model is None:
        name = fspath(options.encoder or DEFAULT_ENCODER)
        if (folder := Path(name).expanduser()).is_dir():
            name = str(folder.resolve())  # linking may run in another folder
        return name, EncodedWords(name)
    names = index.names.all()
    if options.word_vectors is not None:
        vectors = read_vectors(Path(options.word_vectors))
    else:
        texts = (document.text or " ".join(mention.text for mention in document.mentions) for document in documents)
        given = (text for path in several(options.word_corpus) for text in _texts(Path(path)))
        vectors = _learn(chain(given, texts, names), options)
    return None, _table(vectors, {word for form in chain(mentions, normal_forms(names)) for word in form})


def _table(vectors: Vectors, needed: set[str]) -> TabledWords:
    """The entries under their normal forms. The form's own spelling wins, and else the first, which is commonest."""
    kept: dict[str, Any] = {}
    entries: Iterator[Entry] = iter(vectors.entries)
    while block := list(islice(entries, BLOCK)):
        for (spelling, vector), form in zip(block, normal_forms([entry[0] for entry in block]), strict=True):
            if len(form) == 1:
                [word] = form
                if word == spelling if word in kept else word in needed or len(kept) < MAX_KEPT:
                    kept[word] = vector()
    if not kept:
        raise InputError("The word vectors hold no single word: give vectors of words, not of ids or phrases.")
    if (subwords := vectors.subwords) is None:
        table = np.array(list(kept.values()))
        return TabledWords.pack(list(kept), table, [], table[:0], range(0))
    kept |= {word: subwords[word] for word in sorted(needed - kept.keys())}
    sizes, bucket = range(subwords.min_n, subwords.max_n + 1), require("gensim.models.fasttext", "contes").ft_hash_bytes
    grams = [gram for gram, _ in Counter(gram for word in kept for gram in ngrams(word, sizes)).most_common(MAX_KEPT)]
    rows = [bucket(gram.encode()) % subwords.bucket for gram in grams]
    return TabledWords.pack(list(kept), np.array(list(kept.values())), grams, subwords.vectors_ngrams[rows], sizes)


def _texts(path: Path) -> Iterator[str]:
    """Plain text is read a line at a time, since a corpus for word vectors is far longer than any document."""
    if path.is_file():
        with files.read_bytes(path) as stream:
            source = Source(path, io.BufferedReader(cast(io.RawIOBase, stream), HEAD), None, None, raw_text=True)
            plain = recognition.recognise(source) == "text"
        if plain:
            with files.read_text(path) as lines:
                yield from lines
            return
    yield from (document.text for document in read_documents([path], raw_text=True))


def _learn(texts: Iterable[str], options: ContesOptions) -> Vectors:
    models, remaining = require("gensim.models", "contes"), iter(texts)
    with TemporaryDirectory() as folder:
        path, counts = Path(folder, "words.txt"), Counter[str]()
        with path.open("w", encoding="utf-8") as file:
            while block := list(islice(remaining, BLOCK)):
                forms = normal_forms(block)
                counts.update(chain.from_iterable(forms))
                file.writelines(" ".join(form) + "\n" for form in forms)
        if not counts:
            raise InputError("There are no words to learn vectors from: give text with --word-corpus.")
        # Every word counts, since a label's may occur once. One worker, so that the same input gives the same model.
        common = {"vector_size": options.word_dimensions or DEFAULT_DIMENSIONS, "min_count": 1, "workers": 1}
        if options.word_model == "fasttext":
            network = models.FastText(sg=1, bucket=min(MAX_BUCKETS, BUCKETS_PER_WORD * len(counts)), **common)
        else:
            network = models.Word2Vec(sg=int(options.word_model == "skip-gram"), **common)
        network.build_vocab_from_freq(counts)
        epochs = int(np.clip(WORDS_SEEN // counts.total(), *EPOCHS))
        with progress("Learning word vectors"):
            network.train(models.word2vec.LineSentence(str(path)), total_words=counts.total(), epochs=epochs)
    return from_gensim(network.wv)
