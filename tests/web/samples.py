"""Papers and sheets over the toy ontology."""

import openpyxl

PAPERS = {
    "101": (2001, "Paracetamol and the liver", "Paracetamol caused liver failure in two patients."),
    "102": (2003, "An overdose", "Acetaminophen caused hepatic failure in one woman."),
    "103": (2003, "Coffee", "Caffeine caused liver disease in rats."),
    "104": (2010, "A trial", "Diazepam was effective in the treatment of status epilepticus."),
    "105": (2011, "Safety", "There was no liver failure."),
}

DIAGNOSES = ["seizure", "liver trouble", "Liver  Trouble", "wobbles", "no seizures", "liver trouble", "hepatic failure"]


def medline(papers=PAPERS):
    """As PubMed saves a search."""
    return "\n".join(
        f"PMID- {pmid}\nDP  - {year}\nTI  - {title}.\nAB  - {abstract}\n"
        for pmid, (year, title, abstract) in papers.items()
    ).encode()


def workbook(path, diagnoses=DIAGNOSES):
    book = openpyxl.Workbook()
    book.active.title = "Notes"
    book.active.append(["Sent by the clinic"])
    sheet = book.create_sheet("Cohort")
    sheet.append(["sample", "diagnosis"])
    for number, diagnosis in enumerate(diagnoses):
        sheet.append([f"00{number}", diagnosis])
    book.save(path)
    return path


def column_of(file, heading):
    header, *rows = openpyxl.load_workbook(file)["Cohort"].values
    return [row[header.index(heading)] or None for row in rows]
