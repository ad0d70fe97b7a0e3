import pytest
from click.testing import CliRunner
from documents import DRYING, TRAYS, make_docx, make_pdf, make_scan, make_text

from fieldhand.core.agent import saving
from fieldhand.core.cli.main import fieldhand
from fieldhand.core.library.splitting import passages
from support import answer, imported, outside_data


@pytest.mark.parametrize(
    ("name", "make"), [("a.pdf", make_pdf), ("a.docx", make_docx), ("a.txt", make_text)]
)
def test_each_format_is_split_by_heading_into_whole_paragraphs_and_rows(tmp_path, name, make):
    found = passages(name, make(tmp_path / name).read_bytes())
    assert [(one.heading.title(), one.text, one.header) for one in found] == [
        ("Preparation", DRYING, ()),
        ("Feeding", TRAYS, ()),
        ("Feeding", "Ivermectin | 1 ml per 25 kg", ("Product", "Dose")),
        ("Feeding", "Levamisole | 3 ml per 10 kg", ("Product", "Dose")),
    ]
    assert [one.page for one in found] == ([1, 2, 2, 2] if name == "a.pdf" else [None] * 4)


@pytest.mark.parametrize(
    ("question", "quoted"),
    [
        ("how do I disinfect eggs", "iodophor for ten minutes"),
        ("how should eggs be sanitized?", "iodophor"),
        ("how do i disnifect the eggs", "iodophor"),
        ("why cover the trays", "Keep trays covered"),
        ("how often do we grade the fish", "every six weeks"),
        ("fish rubbing on the walls!!", "formalin"),
        ("fish rubbing on the walls in R2 today!", "formalin"),
        ("power cut, what do I do", "Start the generator.\nCheck"),
        ("where do dead fish go", "sealed bin"),
        ("when should the filter be backwashed", "filter after each rotten batch"),
        ("ideal salinity", "2 to 5 ppt"),
        ("nitrite is high in R1, what do I do?", "Add salt"),
        ("what does code A mean", "Abnormal jaw"),
        ("what does the manual say about birds", "herons"),
    ],
)
def test_the_passage_that_answers_is_quoted_first(hatchery, question, quoted):
    got = answer(hatchery, question)
    assert got["status"] == "answered" and quoted in got["citations"][0]["quote"]
    assert "hatchery.md" in got["text"] and quoted in got["text"]


@pytest.mark.parametrize(
    "question",
    [
        "how do I disinfect the truck",
        "how often should I service the generator",
        "how often should we add salt",
        "what do I do about otters",
        "what does the manual say about code Z",
        'how do I "OR NEAR( * vaccinate',
    ],
)
def test_a_near_miss_is_not_found(hatchery, question):
    got = answer(hatchery, question)
    assert (got["status"], got["citations"]) == ("declined", [])
    assert got["text"].startswith("Not found")


@pytest.mark.parametrize(
    "question",
    [
        "salinity in R1",
        "what is the salinity",
        "average salinity",
        "how much salt did we add in June",
        "which raceways have white spot",
        "how many eggs do we have",
    ],
)
def test_documents_are_no_fallback_for_a_question_about_the_records(hatchery, question):
    got = answer(hatchery, question)
    assert (got["status"], got["citations"]) == ("declined", [])


@pytest.mark.parametrize("make", [make_scan, lambda path: path.write_bytes(b"%PDF-1.4 cut short")])
def test_a_pdf_without_text_is_reported(hatchery, tmp_path, make):
    make(tmp_path / "scan.pdf")
    imported(hatchery, tmp_path / "scan.pdf")
    assert "scan.pdf has no text" in answer(hatchery, "how do I vaccinate")["text"]
    assert "scan.pdf has no text" in answer(hatchery, "how do I disinfect eggs")["basis"][0]


def test_a_document_that_is_named_is_the_only_one_searched(hatchery, tmp_path):
    imported(hatchery, make_pdf(tmp_path / "pond-rules.pdf"))
    for name, cited in (("the pond rules", "pond-rules.pdf"), ("hatchery.md", "hatchery.md")):
        got = answer(hatchery, f"what does {name} say about trays")
        assert [one["document"] for one in got["citations"]] == [cited]


def test_the_index_follows_imports_and_undo(hatchery, tmp_path):
    question = "how long should the pond be dried"
    assert not answer(hatchery, question)["citations"]
    imported(hatchery, make_pdf(tmp_path / "rules.pdf"))
    assert answer(hatchery, question)["citations"] == [
        {"document": "rules.pdf", "page": 1, "quote": DRYING}
    ]
    hatchery.call("undo", {})
    assert not answer(hatchery, question)["citations"]


def test_citations_are_kept_with_the_conversation(hatchery):
    given = hatchery.ask("how do I disinfect eggs").results[0].citations
    saving.save(hatchery.project, hatchery.conversation)
    assert hatchery.reopen_conversation(hatchery.conversation.id)[0].results[0].citations == given


def test_the_terminal_names_the_page(empty, tmp_path):
    imported(empty, make_pdf(tmp_path / "rules.pdf"))
    said = CliRunner().invoke(
        fieldhand, ["ask", str(empty.project.path), "when do I lift the trays"]
    )
    assert "rules.pdf, page 2 · Feeding" in said.output and "two hours" in said.output


def test_a_published_pdf_has_its_ligatures_mended():
    path = outside_data("data/manuals-forest/NEON_vegStructure_userGuide_vA.pdf")
    text = " ".join(one.text for one in passages(path.name, path.read_bytes()))
    assert "vegetation structure" in text and "Ɵ" not in text and "Page 6 of" not in text
