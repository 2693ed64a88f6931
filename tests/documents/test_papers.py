"""One invented paper in every format that a search hands over, and what is particular to each format."""

import gzip
import io
import unicodedata
import zipfile

import pytest
from support import ROOT

from reel_db.documents import read_documents, write_documents
from reel_db.documents.papers import citations
from reel_db.documents.tables.rows import write_rows
from reel_db.errors import InputError

TITLE = "Ménière's disease and CO2"
ABSTRACT = "BACKGROUND: Vertigo is common (p < 0.05). MATERIALS AND METHODS: We gave betahistine."
TEXT = f"{TITLE}.\n{ABSTRACT}"
DOI = "10.5555/a(1)-b"
NOTICE = "© 2019 The Authors. All rights reserved."


def pubmed(article, after="", data=""):
    return (
        f"<PubmedArticle><MedlineCitation><PMID Version='1'>77</PMID><Article>{article}</Article>{after}"
        f"</MedlineCitation><PubmedData>{data}</PubmedData></PubmedArticle>"
    )


def pubmed_set(*records):
    doctype = '<!DOCTYPE PubmedArticleSet PUBLIC "-//NLM//DTD" "pubmed.dtd">'
    return f'<?xml version="1.0"?>\n{doctype}\n<PubmedArticleSet>{"".join(records)}</PubmedArticleSet>'


def jats(body="", meta=""):
    return f"""<article xmlns:mml="http://www.w3.org/1998/Math/MathML"><front><journal-meta><journal-title-group>
    <journal-title>Ear</journal-title></journal-title-group></journal-meta><article-meta>
    <article-id pub-id-type="pmid">77</article-id><article-id pub-id-type="pmc">88</article-id>
    <article-id pub-id-type="doi">{DOI}</article-id>
    <title-group><article-title>Ménière's disease and CO<sub>2</sub></article-title></title-group>
    <aff>Cancer Institute</aff><pub-date pub-type="epub"><year>2018</year></pub-date>
    <pub-date pub-type="ppub"><year>2019</year></pub-date>{meta}
    <abstract><sec><title>BACKGROUND</title><p>Vertigo is common (p &lt; 0.05).</p></sec>
    <sec><title>MATERIALS AND METHODS:</title><p>We gave <italic>betahistine</italic>.</p></sec></abstract>
    </article-meta></front>{body}</article>"""


RECORD = pubmed(
    "<Journal><JournalIssue><PubDate><MedlineDate>2019 Dec-2020 Jan</MedlineDate></PubDate></JournalIssue>"
    "<Title>Ear</Title></Journal><ArticleTitle>Ménière's disease and CO<sub>2</sub>.</ArticleTitle><Abstract>"
    "<AbstractText Label='BACKGROUND'>Vertigo is common (p&#160;&lt; 0.05).</AbstractText>"
    "<AbstractText Label='MATERIALS AND METHODS'>We gave <i>betahistine</i>.</AbstractText>"
    f"<CopyrightInformation>{NOTICE}</CopyrightInformation></Abstract>",
    "<CommentsCorrectionsList><CommentsCorrections><PMID>5</PMID></CommentsCorrections></CommentsCorrectionsList>",
    f"<ArticleIdList><ArticleId IdType='doi'>{DOI}</ArticleId></ArticleIdList><ReferenceList><Reference>"
    "<ArticleIdList><ArticleId IdType='pmc'>PMC5</ArticleId></ArticleIdList></Reference></ReferenceList>",
)
RIS = f"TY  - JOUR\nTI  - {TITLE}\nT2  - Ear\nPY  - 2019///\nAB  - {ABSTRACT} {NOTICE}\nDO  - {DOI}\n%s\nER  - \n"
WRAPPED = ABSTRACT.replace(" AND ", " \n      AND ")
EXPORTS = {
    "efetch.xml": pubmed_set(RECORD),
    "abstract-only.nxml": jats(),
    "pubmed-set.txt": f"PMID- 77\nDP  - 2019 Dec\nTI  - {TITLE}.\nLID - {DOI} [doi]\nAB  - {WRAPPED}\nJT  - Ear\n",
    "abstract-set.txt": f"1. Ear. 2019 Dec;4(1):2-3. doi: {DOI}.\n\n{TITLE}.\n\n"
    "[Article in French]\n\nRoe J(1), de Wit A."
    f"\n\nAuthor information:\n(1)Cancer Institute.\n\nComment in\n    Ear. 2020.\n\n{WRAPPED}\n\n{NOTICE}\n\n"
    f"DOI: {DOI}\nPMID: 77 [Indexed for MEDLINE]\n\nConflict of interest statement: None.\n",
    "scopus.ris": RIS % "C2  - 77\nDB  - Scopus",
    "embase.ris": RIS.replace("AB  -", "N2  -").replace("CO2", "CO<inf>2</inf>") % "C5  - 77\nDB  - Embase",
    "endnote.txt": RIS % "AN  - 77\nDP  - NLM",
    "zotero.ris": RIS % "UR  - https://pubmed.ncbi.nlm.nih.gov/77/",
    "ovid.ris": "1. \n" + RIS % "DB  - Ovid MEDLINE(R)\nID  - 77",
    "cochrane.ris": "Record #1 of 1\nProvider: Wiley\n\n" + RIS % "C3  -  PUBMED 77,EMBASE 5",
    "tagged.enw": f"%0 Journal Article\n%T {TITLE}\n%J Ear\n%D 2019\n%X {WRAPPED}\n%R {DOI}\n%M 77\n%W NLM\n",
    "library.xml": f"<xml><records><record><titles><title><style>{TITLE}</style></title><secondary-title>Ear"
    f"</secondary-title></titles><dates><year>2019</year></dates><abstract>{ABSTRACT.replace('<', '&lt;')}</abstract>"
    f"<accession-num>PMID:77</accession-num>"
    f"<electronic-resource-num>{DOI}</electronic-resource-num></record></records></xml>",
    "savedrecs.ciw": f"FN ISI\nVR 1.0\nPT J\nTI {TITLE}\nSO Ear\nAB {WRAPPED}\nPY 2019\nDI {DOI}\nPM 77\nER\n\nEF",
    "savedrecs.txt": f"PT\tTI\tSO\tAB\tPY\tDI\tPM\nJ\t{TITLE}\tEar\t{ABSTRACT}\t2019\t{DOI}\t77\t\n",
    "scopus.csv": f"Title,Year,Source title,DOI,Abstract,PubMed ID,Source\n"
    f"{TITLE},2019,Ear,{DOI},{ABSTRACT},77.0,Scopus\n",
    "zotero.csv": f"Publication Year;Title;Publication Title;DOI;Abstract Note;Extra\n"
    f"2019;{TITLE};Ear;{DOI};{ABSTRACT};PMID: 77\n",
    "embase.csv": f'"SEARCH QUERY","ear"\n---\n\nTitle,Source,Abstract,Medline PMID,Open URL Link\n'
    f"{TITLE},Ear (2019) 4:1,{ABSTRACT},77,http://example.org/?id=doi:10.5555%2Fa%281%29-b&atitle=x\n",
    "embase-by-row.csv": f'"TITLE","{TITLE}"\n"AUTHOR NAMES","Roe J.","Wit A."\n"SOURCE","Ear (2019) 4:1"\n'
    f'"ABSTRACT","{ABSTRACT}"\n"MEDLINE PMID","77"\n"DOI","{DOI}"\n',
}


@pytest.fixture
def papers(read):
    return lambda name, content, **options: read(name, content, raw_text=True, **options)


def sections(paper):
    return [(name, paper.text[start:end]) for name, start, end in paper.sections]


@pytest.mark.parametrize("name", EXPORTS)
def test_every_format_gives_the_same_paper(papers, name):
    content = EXPORTS[name]
    saved = [
        content.encode(),
        content.replace("\n", "\r\n").encode("utf-16"),
        gzip.compress(content.encode("utf-8-sig")),
    ]
    for data in saved:
        [paper] = papers(name, data)
        assert (paper.id, paper.pmid, paper.doi, paper.year, paper.journal) == ("77", "77", DOI, 2019, "Ear")
        assert (paper.text, paper.title.rstrip("."), paper.full_text) == (TEXT, TITLE, False)
        assert sections(paper) == [
            ("Title", paper.title),
            ("BACKGROUND", "Vertigo is common (p < 0.05)."),
            ("MATERIALS AND METHODS", "We gave betahistine."),
        ]


@pytest.mark.parametrize("name", ["pubmed-set.txt", "abstract-set.txt", "scopus.ris", "tagged.enw", "savedrecs.ciw"])
def test_files_may_be_joined_end_to_end(papers, name):
    assert [paper.text for paper in papers(name, "\n".join([EXPORTS[name]] * 3))] == [TEXT] * 3


def test_the_example_is_five_papers():
    found = list(read_documents([ROOT / "examples/pubmed-set.txt"], raw_text=True))
    assert [paper.year for paper in found] == [2019, 2021, 2022, 2024, 2024]
    assert found[-1].text == found[-1].title


def test_pubmed_books_other_abstracts_formulas_and_deletions(papers, tmp_path):
    book = (
        "<PubmedBookArticle><BookDocument><PMID>9</PMID><Book><BookTitle>Ears</BookTitle><PubDate><Year>1993</Year>"
        "</PubDate></Book><Abstract><AbstractText Label='UNLABELLED'>All of them.</AbstractText></Abstract>"
        "</BookDocument></PubmedBookArticle>"
    )
    formula = (
        "<m:math xmlns:m='http://www.w3.org/1998/Math/MathML'>\n <m:semantics><m:msub> <m:mi>O</m:mi>\n <m:mn>2</m:mn>"
        "</m:msub><m:annotation>O_2</m:annotation></m:semantics></m:math>"
    )
    other = pubmed(
        "<ArticleTitle>[Not Available].</ArticleTitle><VernacularTitle>Vertiges?</VernacularTitle>",
        "<OtherAbstract Language='fre'><AbstractText>Non.</AbstractText></OtherAbstract>"
        f"<OtherAbstract><AbstractText>Give {formula} now.</AbstractText></OtherAbstract>",
    )
    found = papers(
        "update.xml", pubmed_set(book, other, "<DeleteCitation><PMID>3</PMID><PMID>4</PMID></DeleteCitation>")
    )
    assert [(paper.id, paper.year, paper.text, paper.deleted) for paper in found] == [
        ("9", 1993, "Ears.\nAll of them.", False),
        ("77", None, "Vertiges?\nGive O2 now.", False),
        ("3", None, "", True),
        ("4", None, "", True),
    ]
    write_documents(found, tmp_path / "out.pubtator")
    assert [(d.id, d.text) for d in read_documents([tmp_path / "out.pubtator"])] == [
        ("9", "Ears. All of them."),
        ("77", "Vertiges? Give O2 now."),
    ]


def test_many_records_stream_past_the_limit_on_one(papers, monkeypatch):
    monkeypatch.setattr("reel_db.documents.limits.MAX_RECORD", 100_000)
    assert [paper.pmcid for paper in papers("many.xml", pubmed_set(*[RECORD] * 500))] == [None] * 500


def test_a_book_and_a_paper_with_no_abstract_in_pubmeds_abstract_text(papers):
    content = (
        "1. Vertigo.\n\nRoe J(1).\n\nIn: Ears [Internet]. Town (FL): Press; 2024 Jan.\n2023 Aug 8."
        "\n\nIt spins.\n\nPMID: 1\n"
        "\n\n2. Ear. 1990;1:2.\n\nA letter.\n\n[No authors listed]\n\nPMCID: PMC6\nPMID: 2\n"
        "\n\n3. Ear. 1991;1:2.\n\nRETRACTED ARTICLE\n\nCopyright and gout.\n\n"
        "Committee on the care of ears.\n\nNo.\n\nPMID: 3\n"
    )
    assert [(p.id, p.journal, p.year, p.text) for p in papers("abstracts.txt", content)] == [
        ("1", "Ears", 2024, "Vertigo.\nIt spins."),
        ("2", "Ear", 1990, "A letter."),
        ("3", "Ear", 1991, "Copyright and gout.\nNo."),
    ]


def test_a_full_text_has_its_figures_and_tables_but_no_references(papers):
    body = """<body><sec><title>Results</title><p>TNF-&alpha; in asthma<sup><xref ref-type="bibr">1</xref></sup> rose
    [<xref ref-type="bibr">2</xref>].<fig><label>Fig 1</label><caption><p>A rash.</p></caption></fig></p>
    <sec><title>Doses</title><table-wrap><table><tr><td>Drug</td><td>Use</td></tr><tr><td>A<break/>B</td><td>gout</td></tr>
    </table></table-wrap></sec></sec></body><back><ack><p>Cancer Fund</p></ack>
    <ref-list><ref>On measles</ref></ref-list></back>
    <sub-article><body><p>A review.</p></body></sub-article>"""
    doctype = '<!DOCTYPE pmc-articleset SYSTEM "set.dtd">'
    full, short = papers("set.xml", f"{doctype}<pmc-articleset>{jats(body)}{jats()}</pmc-articleset>")
    assert (full.id, full.pmid, full.full_text, short.id) == ("PMC88", "77", True, "77")
    results = "TNF-α in asthma rose [2].\n\nA rash.\n\nDoses\n\nDrug\tUse\n\nA B\tgout"
    assert (full.text, sections(full)[-1]) == (f"{TEXT}\n\nResults\n\n{results}", ("Results", results))


def test_a_table_keeps_the_callers_columns(papers, caplog):
    content = "id,Title,Abstract,include\nr1,Gout,[No abstract available],yes\nr2,,,no\n"
    errors = []
    [paper] = papers("mine.csv", content, on_error=errors.append)
    assert (paper.id, paper.text, paper.extra) == ("r1", "Gout", {"input_id": "r1", "include": "yes"})
    assert "line 3: The record has neither" in str(errors[0])
    [paper] = papers("csv-set.csv", "PMID,Title,Journal/Book,Publication Year,PMCID\n7,Gout.,Ear,2001,PMC3\n")
    assert (paper.id, paper.pmcid, paper.year) == ("7", "PMC3", 2001)
    assert "only titles are read" in caplog.text


def test_a_workbook_of_papers(tmp_path):
    write_rows(tmp_path / "a.xlsx", ["Article Title", "Abstract", "Pubmed Id"], [[TITLE, ABSTRACT, 77]])
    assert [(paper.id, paper.text) for paper in read_documents([tmp_path / "a.xlsx"], raw_text=True)] == [("77", TEXT)]


def test_a_record_that_went_through_a_word_processor(papers):
    content = unicodedata.normalize("NFD", EXPORTS["scopus.ris"]).replace("  - ", "\u00a0 – ")
    assert [(paper.id, paper.text) for paper in papers("a.ris", content)] == [("77", TEXT)]


def test_a_number_in_another_databases_tag_is_no_pmid(papers):
    [paper] = papers("a.ris", RIS % "AN  - 12345\nID  - 6\nDB  - PsycInfo\nN1  - Comment on PMID: 9")
    assert (paper.id, paper.pmid, paper.extra) == (DOI, None, {"notes": "Comment on PMID: 9"})


@pytest.mark.parametrize(
    ("abstract", "names"),
    [
        ("Aim: One. Materials and methods: Two.Results: Three.", ["Aim", "Materials and methods", "Results"]),
        ("BACKGROUND. One. RESULTS. It was HIV. Two.", ["BACKGROUND", "RESULTS"]),
        ("<h4>Purpose</h4>One.<h4>Results</h4>Two.", ["Purpose", "Results"]),
        ("We saw two kinds. HIV: one of them.", ["Abstract"]),
    ],
)
def test_labels_are_found_in_a_plain_abstract(papers, abstract, names):
    [paper] = papers("a.ris", f"TY  - JOUR\nAB  - {abstract}\nER  -")
    assert [section.name for section in paper.sections] == names


@pytest.mark.parametrize("text", [f"doi: {DOI}.", f"(https://doi.org/{DOI}?via=x)", f"see ({DOI})", f"{DOI} [doi]"])
def test_a_doi_is_found_without_what_surrounds_it(text):
    assert citations.doi(text) == DOI


def zipped(name):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr(name, "aspirin")
    return data.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("page.txt", "<!DOCTYPE html>\n<html><p>aspirin", "web page"),
        ("tei.txt", "<TEI><p>aspirin</p></TEI>", "root is <TEI>"),
        ("part.txt", "Aspirin " + "<b>is</b> " * 5, "HTML or XML tags"),
        ("post.txt", "<article><p>aspirin</p></article>", "root is <article>"),
        ("refs.bib", "% saved\n@article{roe,\n  title = {Aspirin}}", "BibTeX"),
        ("paper.tex", "\\documentclass{article}", "LaTeX"),
        ("paper.rtf", "{\\rtf1 aspirin}", "RTF"),
        ("paper.docx", zipped("[Content_Types].xml"), "office document"),
        ("papers.zip", zipped("a.txt"), "archive"),
        ("paper.pdf", "<html>Log in</html>", "no PDF"),
        ("summary-set.txt", "1: Roe J. Gout. Ear. 2001;1:2. doi:\n10.5555/1. PMID: 7.\n", "Summary format"),
        ("pmid-set.txt", "123456\n234567\n", "list of PMIDs"),
        ("refworks.txt", "RT Journal Article\nA1 Roe\nT1 Gout\n", "database's own text format"),
        ("cut.ris", "TY  - JOUR\nTI  - Gout", "no ER line"),
        ("cut.xml", pubmed_set(RECORD)[:-60], "not valid XML"),
    ],
)
def test_what_no_reader_knows_is_refused_with_the_cause(papers, name, content, cause):
    with pytest.raises(InputError, match=cause):
        papers(name, content)


@pytest.mark.parametrize("text", ["BP - 120/80\nHR - 72\nPT INR <2, K >4.", "1. Gout.\n\n2. Asthma, since 2001."])
def test_notes_are_still_prose(papers, text):
    assert [document.text for document in papers("note.txt", text)] == [text]
