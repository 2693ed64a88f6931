"""PDFs, written here from lines of text."""

import pytest

from reel_db.errors import InputError

BODY = 10
HEADER = (8, "Journal of Ears 2019;4:1")
REFERENCES = [(BODY, f"{number}. Roe J. On measles and mumps. Ear. 200{number};1:2.") for number in range(1, 7)]
FIRST = [
    HEADER,
    (20, "Ears"),
    (16, "Betahistine for vertigo in"),
    (16, "invented patients"),
    (BODY, "Jane Roe, Cancer Institute, Nowhere"),
    (BODY, "Abstract"),
    (BODY, "We gave the drug to forty imaginary patients with hyper-"),
    (BODY, "tension, and saw no drug-"),
    (BODY, "induced vertigo in those who had also taken any 5-"),
    (BODY, "fluorouracil."),
    (BODY, "1. Introduction"),
    (BODY, "Vertigo is common in the imaginary town where we work, and it"),
    (7, "Jane Roe has had gout. Published 3 May 2019. doi:10.5555/ear.1"),
    (BODY, "1"),
]
TEXT = (
    "Betahistine for vertigo in invented patients.\nAbstract\n\nWe gave the drug to forty imaginary patients with "
    "hypertension, and saw no drug-induced vertigo in those who had also taken any 5-fluorouracil.\n\nIntroduction\n\n"
    "Vertigo is common in the imaginary town where we work, and it is seldom treated."
)


def pdf(*pages):
    """Each page is a list of (size, text), or None for a picture that fills it."""
    font = "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>"
    kids = " ".join(f"{3 + 2 * number} 0 R" for number in range(len(pages)))
    objects = ["<< /Type /Catalog /Pages 2 0 R >>", f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>"]
    for lines in pages:
        content = "600 0 0 800 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI"
        if lines is not None:
            content = "BT 50 780 Td " + " ".join(f"/F {size} Tf 0 -20 Td ({text}) Tj" for size, text in lines) + " ET"
        page = f"/Parent 2 0 R /MediaBox [0 0 600 800] /Resources << /Font << /F {font} >> >>"
        objects.append(f"<< /Type /Page {page} /Contents {len(objects) + 2} 0 R >>")
        objects.append(f"<< /Length {len(content)} >>\nstream\n{content}\nendstream")
    numbered = "".join(f"{number} 0 obj\n{each}\nendobj\n" for number, each in enumerate(objects, 1))
    return f"%PDF-1.4\n{numbered}trailer\n<< /Root 1 0 R >>\n%%EOF".encode()


@pytest.mark.parametrize("heading", [[(BODY, "References")], [(BODY, "Acknowledgements"), (BODY, "Cancer Fund")], []])
def test_a_paper_is_its_title_and_prose(read, heading):
    second = [HEADER, (BODY, "is seldom treated."), *heading, *REFERENCES, (BODY, "2")]
    [paper] = read("a.pdf", pdf(FIRST, second), raw_text=True)
    assert (paper.id, paper.year, paper.full_text, paper.text) == ("10.5555/ear.1", 2019, True, TEXT)
    assert [section.name for section in paper.sections] == ["Title", "Abstract", "Introduction"]


def test_prose_above_a_summary_is_kept(read):
    lines = ["A case of gout", "Jane Roe", "She was given colchicine for it.", "Summary", "It worked."]
    [paper] = read("a.pdf", pdf([(BODY, line) for line in lines]), raw_text=True)
    assert paper.text == "A case of gout.\nShe was given colchicine for it.\n\nAbstract\n\nIt worked."


def test_a_tables_column_of_references_does_not_end_the_paper(read):
    prose = [(BODY, f"Line {letter} of the discussion goes on.") for letter in "abcdefghijklmnopqrstuvwxyz"]
    [paper] = read("a.pdf", pdf([(BODY, "Gout."), (BODY, "Reference"), *REFERENCES[:2], *prose]), raw_text=True)
    assert (paper.id, "measles" in paper.text, "Line e" in paper.text) == ("a", False, True)


@pytest.mark.parametrize(
    ("content", "cause"),
    [(pdf(None), "no text layer"), (pdf(FIRST, None, None), "no text layer"), (pdf(FIRST)[:40], "cut short")],
    ids=["scan", "scan with a cover", "cut"],
)
def test_an_unreadable_pdf_is_refused(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read("a.pdf", content, raw_text=True)


def test_a_scanned_page_among_others_is_reported(read, caplog):
    assert len(read("a.pdf", pdf(FIRST, None), raw_text=True)) == 1
    assert "1 of its 2 pages" in caplog.text
