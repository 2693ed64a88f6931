"""Linking a workbook, and loading its corrections: whole commands, at three sizes.

    REEL_DB_DATA=... python -m benchmarks.sheets [--rows 1 2000 100000] [--doubts]

Each workbook has a title and ten columns, with dates, numbers and a formula. Its diagnoses and drugs are drawn from the
mentions of BC5CDR's development set, at their frequencies there. One cell in twenty gets a typo, so that new values
keep coming as the sheet grows.

--doubts measures instead how many wrong answers are marked as doubtful.
"""

import argparse
import random
from collections import Counter
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path

import openpyxl

import reel_db
from benchmarks import datasets
from benchmarks.harness import command, print_table, scratch
from reel_db import Document, Mention
from reel_db.documents.tables.link_columns import is_doubtful
from reel_db.documents.tables.rows import write_rows

SETS = {"diagnosis": "cdr-disease", "drug": "cdr-chemical"}
TYPO_RATE = 0.05
CORRECTIONS = 1_000


def write_workbook(path: Path, rows: int) -> list[str]:
    """Returns each row's diagnosis."""
    chance = random.Random(0)
    texts = [[m.text for d in datasets.documents(name, "dev") for m in d.mentions] for name in SETS.values()]

    def typed(text: str) -> str:
        at = chance.randrange(len(text))
        return text[:at] + chance.choice("aeinrst") + text[at + 1 :] if chance.random() < TYPO_RATE else text

    workbook = openpyxl.Workbook(write_only=True)
    sheet = workbook.create_sheet("Visits")
    sheet.append(["Clinic visits"])
    sheet.append(["patient", "seen", "site", "age", "sex", *SETS, "mg", "daily mg", "remark"])
    diagnoses = []
    for line in range(3, rows + 3):
        diagnosis, drug = (typed(chance.choice(each)) for each in texts)
        diagnoses.append(diagnosis)
        person = [
            f"{line:07}",
            date(2020, 1, 1) + timedelta(line % 2000),
            f"Site {line % 12}",
            line % 90,
            "FM"[line % 2],
        ]
        sheet.append([*person, diagnosis, drug, line % 500, f"=H{line}*2", f"Visit {chance.randrange(10**6)}"])
    workbook.save(path)
    return diagnoses


def measure(folder: Path, rows: int, answers: list[str], medic: str, chemicals: str) -> Iterator[tuple[object, ...]]:
    source, linked, corrections = (folder / name for name in ("visits.xlsx", "linked.xlsx", "corrections.csv"))
    cells = write_workbook(source, rows)
    plain = folder / "visits.csv"
    write_rows(plain, ("patient", "diagnosis"), enumerate(cells))
    diagnoses = list(dict.fromkeys(cells))
    one = ("--column", f"diagnosis={medic}")
    both = (*one, "--column", f"drug={chemicals}")
    write_rows(corrections, ("mention", "link_id"), zip(diagnoses, answers, strict=False))
    jobs = {
        "`link`, one column": ("link", source, *one, "-o", linked),
        "`link`, two columns": ("link", source, *both, "-o", linked),
        "`link`, one column, from CSV to CSV": ("link", plain, *one, "-o", folder / "linked.csv"),
        "`link` of the workbook with two linked columns": ("link", linked, "-o", folder / "again.xlsx"),
        "`corrections load` of that workbook": ("corrections", "load", linked),
        f"`corrections load` of a table of up to {CORRECTIONS:,} names": ("corrections", "load", corrections),
    }
    for job, arguments in jobs.items():
        cost = command(*arguments)
        yield f"{rows:,}", f"{len(diagnoses):,}", job, f"{cost.seconds:.1f}", f"{cost.megabytes:.0f}"


def doubts(name: str) -> tuple[object, ...]:
    """Each distinct mention of a development set, linked alone as a cell is."""
    gold = {m.text: m.gold for document in datasets.documents(name, "dev") for m in document.mentions if m.gold}
    with reel_db.connect(ontology_file=datasets.vocabulary(name)) as db:
        [index] = db.indexes()
        cells = [d.mentions[0] for d in db.link_all([Document([Mention(text)]) for text in gold])]
    known = index.resolve(identifier for ids in gold.values() for identifier in ids)
    right = {text: {index.ids[n] for each in ids for n in known.get(each, ())} for text, ids in gold.items()}
    counts = Counter((is_doubtful(m), {link.id for link in m.links} == right[m.text]) for m in cells)
    shares = (
        (counts[True, True] + counts[True, False]) / len(cells),
        counts[True, False] / (counts[True, False] + counts[False, False]),
        counts[False, True] / (counts[False, True] + counts[False, False]),
    )
    return name, f"{len(cells):,}", *(f"{share:.0%}" for share in shares)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--rows", type=int, nargs="+", default=[1, 2_000, 100_000])
    parser.add_argument("--doubts", action="store_true")
    arguments = parser.parse_args()
    if arguments.doubts:
        header = (
            "Set",
            "Distinct values",
            "Marked",
            "Wrong answers that are marked",
            "Unmarked answers that are right",
        )
        print_table(header, map(doubts, (*SETS.values(), "ncbi")))
        return
    with scratch() as folder, reel_db.connect() as db:
        for name in SETS.values():
            db.load(datasets.vocabulary(name), name=name)
        answers = db.index(SETS["diagnosis"]).labels.all()[-CORRECTIONS:]

        def results() -> Iterator[tuple[object, ...]]:
            for rows in arguments.rows:
                yield from measure(folder, rows, answers, *SETS.values())
                db.remove_corrections([correction.text for correction in db.corrections()])

        print_table(("Rows", "Distinct diagnoses", "Command", "Seconds", "MB"), results())


if __name__ == "__main__":
    main()
