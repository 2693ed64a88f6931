"""Two small ontologies that declare no types, and papers about their concepts."""

from reel_db import Document

_DRUGS = "aspirin caffeine cisplatin clozapine diazepam haloperidol ibuprofen isoniazid morphine silymarin valproate"
_ILLS = "asthma catalepsy epilepsy hypertension nausea nephrotoxicity pain pancreatitis seizure stroke vomiting"
CHEMICALS = {"C:0": "chemical entity"} | {f"C:{name}": (name, "is_a: C:0") for name in _DRUGS.split()}
CHEMICALS["C:isoniazid"] += ("xref: cas:54-85-3",)
DISEASES = {"D:0": "disease"} | {f"D:{name}": (name, "is_a: D:0") for name in _ILLS.split()}
DISEASES |= {
    "D:liver": ("liver disease", "is_a: D:0"),
    "D:hepatitis": ("hepatitis", "is_a: D:liver", "xref: MSH:D006505"),
    "D:cirrhosis": ("cirrhosis", "is_a: D:liver"),
    "D:sclerosis": ("multiple sclerosis", "is_a: D:0", 'synonym: "MS" EXACT []'),
    "D:stenosis": ("mitral stenosis", "is_a: D:0", 'synonym: "MS" EXACT []'),
}
PAPERS = [
    ("1", 2001, "Isoniazid causes hepatitis."),
    ("2", 2010, "We saw two patients. Cirrhosis and hepatitis were caused by isoniazid."),
    ("3", 2020, "Silymarin protects against valproate-induced hepatitis."),
    ("4", None, "Cirrhosis is common."),
    ("5", 2021, "Aspirin did not cause hepatitis."),
    ("6", 2022, "Diazepam relieves seizures."),
]


def papers(rows=PAPERS, origin=""):
    return [Document(id=key, pmid=key, year=year, title=f"On {key}", text=t, origin=origin) for key, year, t in rows]


def annotate(db, rows=PAPERS, origin="", **options):
    """The dictionary finds every literal name, so these tests do not depend on the finder's weights."""
    return list(db.annotate_all(papers(rows, origin), finder="dictionary", **options))


def claims(document):
    return {f"{e.source.name} {e.type} {e.target.name}" for e in document.evidence}
