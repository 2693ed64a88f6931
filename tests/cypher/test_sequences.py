"""Random sequences of ordinary commands, against a model of what must survive them.

There are two ontologies, a text and a table. The model knows concepts by name, so it is blind to their ids.
"""

import os
import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

import pytest
from support import write_obo

import reel_db
from reel_db.errors import DecisionsAtStakeError

TERMS = {"ills": ["pneumonia", "migraine", "eczema", "asthma"], "drugs": ["aspirin", "diazepam", "caffeine", "heparin"]}
ONTOLOGY = {term: name for name, terms in TERMS.items() for term in terms}
SEEDS = int(os.environ.get("REEL_DB_SEEDS", "2"))
STEPS = 30


@dataclass
class Item:
    """A sentence or a row, with one term in it."""

    term: str
    around: list[str]  # the other words or cells
    linked: bool = False  # automatically
    stored: bool = False
    decision: list[str] | None = None  # the concepts' names
    removed: bool = False

    def expected(self):
        return (
            self.term,
            self.decision is not None,
            [self.term] * self.linked if self.decision is None else self.decision,
        )


@dataclass
class World:
    db: object
    folder: object
    random: random.Random
    ids: dict = field(default_factory=dict)  # of the loaded concepts, by name
    files: dict = field(default_factory=lambda: {"note": [], "P1": []})
    made: int = 0

    def item(self):
        self.made += 1
        return Item(self.random.choice(list(ONTOLOGY)), [f"{n}{self.made:03}" for n in range(1, 9)])

    def items(self):
        return [item for items in self.files.values() for item in items]

    def loaded(self):
        return sorted({ONTOLOGY[term] for term in self.ids})

    def load(self, name=None):
        """A release that keeps the ids, or deals them out anew."""
        name = name or self.random.choice(list(TERMS))
        terms = TERMS[name]
        if name not in self.loaded() or self.random.random() < 0.7:
            numbers = self.random.sample(range(1, 7), len(terms))
            self.ids |= {term: f"{name.upper()}:{n}" for term, n in zip(terms, numbers, strict=True)}
        stanzas = {self.ids[term]: (term, f'def: "{self.random.random()}" []') for term in terms}
        self.db.load(write_obo(self.folder / f"{name}.obo", stanzas), replace=True)

    def drop(self):
        if len(self.loaded()) < 2:
            return
        name = self.random.choice(self.loaded())
        self.db.drop(name, delete_links=True)
        self.ids = {term: concept for term, concept in self.ids.items() if ONTOLOGY[term] != name}
        for item in self.items():
            item.linked &= ONTOLOGY[item.term] != name
            if item.decision:
                item.decision = [term for term in item.decision if ONTOLOGY[term] != name] or None

    def run(self, document=None, lost=0):
        document = document or self.random.choice(list(self.files))
        items, names = (
            self.files[document],
            self.random.sample(self.loaded(), self.random.randint(1, len(self.loaded()))),
        )
        if document == "note":
            path, method = self.folder / "note.txt", self.db.annotate_all
            path.write_text(" ".join(" ".join([*i.around[:4], i.term, *i.around[4:]]) + "." for i in items))
        else:
            path, method = self.folder / "rows.csv", self.db.link_all
            path.write_text(
                "document,mention,a,b,c\n" + "".join(f"P1,{i.term},{','.join(i.around[:3])}\n" for i in items)
            )
        options = {"ontology": names, "finder": "dictionary"} if document == "note" else {"ontology": names}
        errors = []
        [output] = method(path, errors.append, replace=bool(lost), **options)
        assert [(type(error), error.decisions) for error in errors] == [(DecisionsAtStakeError, lost)] * bool(lost)
        for error in errors:
            error.confirm()
        for item in items:
            item.linked |= ONTOLOGY[item.term] in names
            item.stored = document == "P1" or item.linked or item.decision is not None
        decided = [item.expected() for item in items if item.decision is not None]
        if document == "P1":
            assert [shown(m) for m in output.mentions if m.curated] == decided
        elif len(names) == len(TERMS):
            visible = [item.expected() for item in items if item.decision is not None and not item.removed]
            assert [shown(m) for m in output.mentions if m.curated] == visible

    def edit(self):
        document = self.random.choice(list(self.files))
        items, lost = self.files[document], 0
        change = self.random.choice(["add", "delete", "sort", "reword"])
        if change == "add" or len(items) < 3:
            items.insert(self.random.randint(0, len(items)), self.item())
        elif change == "delete":
            gone = items.pop(self.random.randrange(len(items)))
            lost = int(gone.decision is not None and not gone.removed)
        elif change == "sort":
            self.random.shuffle(items)
        else:
            self.random.choice(items).around[self.random.randrange(3)] += "0"
        self.run(document, lost)

    def decide(self):
        document = self.random.choice(list(self.files))
        if not (items := self.visible(document)):
            return
        place = self.random.randrange(len(items))
        item, mention = items[place], self.mentions(document)[place]
        action = self.random.choice(["decide", "decide", "decide", "withdraw", "remove"])
        if action == "withdraw":
            self.db.withdraw(document, mention)
            item.decision = None
        elif action == "remove":
            self.db.remove_mention(document, mention)
            item.decision, item.removed = [], True
        else:
            item.decision = self.random.sample(sorted(self.ids), self.random.randint(0, 2))
            self.db.curate(document, mention, [(ONTOLOGY[term], self.ids[term]) for term in item.decision])

    def visible(self, document):
        """In the text, a mention with neither a link nor a decision may or may not be stored."""
        items = [item for item in self.files[document] if item.stored and not item.removed]
        return [item for item in items if document == "P1" or item.linked or item.decision is not None]

    def mentions(self, document):
        return [m for m in self.db.document(document).mentions if document == "P1" or m.links or m.curated]

    def check(self):
        for document in self.files:
            assert list(map(shown, self.mentions(document))) == [item.expected() for item in self.visible(document)]
        note = self.db.document("note")
        assert all(note.text[m.start : m.end] == m.text for m in note.mentions)


def shown(mention):
    return mention.text, mention.curated, [link.name for link in mention.links]


def begin(db, folder, seed):
    world = World(db, folder, random.Random(seed))
    for name in TERMS:
        world.load(name)
    for document, items in world.files.items():
        items += [world.item() for _ in range(8)]
        world.run(document)
    return world


@pytest.mark.parametrize("seed", range(SEEDS))
def test_work_survives_any_sequence_of_commands(clean_neo4j, tmp_path, seed):
    with reel_db.connect() as db:
        world = begin(db, tmp_path, seed)
        commands = [world.load, world.drop, world.run, world.edit, world.decide]
        for command in world.random.choices(commands, [2, 1, 3, 6, 8], k=STEPS):
            print(command.__name__)  # pytest shows the sequence that failed
            command()
            world.check()


def test_a_curator_loses_nothing_while_another_person_links_again(clean_neo4j, tmp_path):
    with reel_db.connect() as curator, reel_db.connect() as other, ThreadPoolExecutor(1) as pool:
        world = begin(curator, tmp_path, 0)
        rows = tmp_path / "rows.csv"
        list(curator.link_all(rows))
        header, *lines = rows.read_text().splitlines(keepends=True)
        chosen = {m.key: (m, term) for m, term in zip(curator.document("P1").mentions, ONTOLOGY, strict=True)}

        def sort_and_link():
            for seed in range(8):
                rows.write_text(header + "".join(random.Random(seed).sample(lines, len(lines))))
                list(other.link_all(rows))

        linking = pool.submit(sort_and_link)
        for mention, term in chosen.values():
            curator.curate("P1", mention, [(ONTOLOGY[term], world.ids[term])])
        linking.result()
        stored = {m.key: shown(m) for m in curator.document("P1").mentions}
        assert stored == {key: (mention.text, True, [term]) for key, (mention, term) in chosen.items()}
