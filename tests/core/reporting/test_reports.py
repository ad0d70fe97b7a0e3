import shutil
from contextlib import closing

import numpy as np
import pypdfium2
import pytest
from click.testing import CliRunner

from fieldhand.core.agent.conversation import Answer
from fieldhand.core.cli.main import fieldhand
from fieldhand.core.reporting import figures, phone, reports
from fieldhand.core.reporting.paper import Paper
from fieldhand.core.sample import make_sample
from support import TODAY, imported

LIME = "spread agricultural lime at 20 g per square metre"


def run(*arguments):
    return CliRunner().invoke(fieldhand, [*map(str, arguments), "--today", str(TODAY)])


def pages_of(path):
    with closing(pypdfium2.PdfDocument(path)) as document:
        return [" ".join(page.get_textpage().get_text_range().split()) for page in document]


def pictures_in(path):
    with closing(pypdfium2.PdfDocument(path)) as document:
        kinds = [one.type for page in document for one in page.get_objects()]
    return kinds.count(pypdfium2.raw.FPDF_PAGEOBJ_IMAGE)


@pytest.fixture(scope="module")
def sample_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("sample") / "sample.gpkg"
    make_sample(path, TODAY)
    return path


@pytest.fixture
def sample(sample_file, tmp_path):
    return shutil.copy(sample_file, tmp_path / "Hill farm.gpkg")


@pytest.fixture
def pdf(tmp_path):
    return tmp_path / "out.pdf"


@pytest.fixture
def herd(empty, tmp_path):
    """A long table, with text that could be taken for markup."""
    rows = [f"G{n},<b>Zoë</b> & <img src='x'/> $\\frac$ =1+1,{n}" for n in range(150, 0, -1)]
    (tmp_path / "goats.csv").write_text("\n".join(["tag,breed,area_m2", *rows]), "utf-8")
    imported(empty, tmp_path / "goats.csv")
    return empty.project.path


def test_the_round_has_its_map_charts_tables_and_sources(sample, pdf):
    assert run("round", sample, "--pdf", pdf).exit_code == 0
    pages = pages_of(pdf)
    assert "B ▲ needs action 6.2" in pages[0]
    assert LIME in pages[0]
    assert "pond-sop.md" in pages[-1].split("Sources")[-1]
    assert f"Page 1 of {len(pages)}" in pages[0]
    assert pictures_in(pdf) >= 3


def test_the_phone_message_has_each_breach_with_its_own_action(sample):
    lines = run("round", sample, "--message").stdout.splitlines()
    assert lines[:2] == [
        "Hill farm: daily round, 30 June 2026",
        "▲ Pond B needs action: pH 6.2 is below 6.5.",
    ]
    assert LIME in lines[2]
    assert "stop fertilising" not in " ".join(lines)
    assert len(lines) <= 8


def test_a_conversation_has_each_answer_and_its_basis(sample, pdf):
    run(
        "report",
        sample,
        "average dbh by species",
        "how many teak in plot A",
        "weather?",
        "--pdf",
        pdf,
    )
    text = " ".join(pages_of(pdf))
    for words in ("Meranti 44.3", "From 60 of 60 trees", "There are 8", "Not answered."):
        assert words in text
    assert pictures_in(pdf) == 2


def test_the_last_conversation_is_reported(sample):
    run("ask", sample, "how many trees")
    assert run("report", sample, "--message").stdout == "how many trees\nThere are 60 trees.\n"


def test_a_long_table_is_capped_repeats_its_headings_and_keeps_text_as_text(herd, pdf):
    assert run("report", herd, "list the goats", "--pdf", pdf).exit_code == 0
    pages = pages_of(pdf)
    assert "Tag Breed Area (m²)" in pages[1]
    assert "<b>Zoë</b> & <img src='x'/> $\\frac$ =1+1" in pages[1]
    assert "The first 100 of 150 rows are shown." in " ".join(pages)


def test_a_figure_that_a_model_made_up_is_marked_wherever_it_goes(farm, pdf):
    answers = [Answer("How many?", "answered", "About 999.", "some-model", unsupported=("999",))]
    reports.save_conversation(farm.project.snapshot, answers, "Farm", TODAY, pdf)
    assert "do not rely on: 999" in pages_of(pdf)[0]
    assert "do not rely on: 999" in phone.of_answers(answers)


def test_a_crew_sheet_has_every_row_in_order_of_id(herd, pdf):
    assert run("crew-sheet", herd, "goats", pdf, "--fill", "Weight <kg>").exit_code == 0
    pages = pages_of(pdf)
    tags = [word for word in " ".join(pages).split() if word[0] == "G" and word[1:].isdecimal()]
    assert tags == [f"G{n}" for n in range(1, 151)]
    assert all("Weight <kg>" in page for page in pages)


def test_a_crew_sheet_with_positions_is_in_walking_order(empty, tmp_path, pdf):
    rows = [f"{tag},{500000 + x},9200000" for tag, x in (("TA", 90), ("TB", 0), ("TC", 40))]
    (tmp_path / "trees.csv").write_text("\n".join(["tag,easting,northing", *rows]))
    imported(empty, tmp_path / "trees.csv", crs="EPSG:32749")
    run("crew-sheet", empty.project.path, "trees", pdf)
    assert "Stop Tag Found today 1 TB 2 TC 3 TA" in pages_of(pdf)[0]
    assert pictures_in(pdf) == 1


@pytest.mark.parametrize(
    ("rows", "name", "cause"),
    [
        ("how many trees", "out.pdf", "no rows"),
        ("trees", "out.txt", "must end in .pdf"),
        ("pens", "nowhere/out.pdf", "cannot be written"),
    ],
)
def test_a_sheet_that_cannot_be_made_names_the_cause(sample, tmp_path, rows, name, cause):
    ran = run("crew-sheet", sample, rows, tmp_path / name)
    assert (ran.exit_code, cause in ran.stderr, (tmp_path / name).exists()) == (1, True, False)


def test_a_file_is_replaced_only_when_asked(empty, pdf):
    pdf.write_text("mine")
    assert run("round", empty.project.path, "--pdf", pdf).exit_code == 1
    assert pdf.read_text() == "mine"
    run("round", empty.project.path, "--pdf", pdf, "--replace")
    assert "no records to inspect" in pages_of(pdf)[0]


def test_many_breaches_are_told_worst_first(empty, tmp_path):
    rows = [f"2026-06-{d},P{n},{4 - n / 10}" for n in range(1, 8) for d in (29, 30)]
    (tmp_path / "water.csv").write_text("\n".join(["date,pond,do_mg_l", *rows]))
    imported(empty, tmp_path / "water.csv")
    told = phone.of_round(empty.daily_round().round, "Farm")
    assert "▲ Oxygen is too low in 7 ponds: P7 (3.3 mg/L), P6 (3.4 mg/L)" in told
    assert "not this farm's own" in told


@pytest.mark.parametrize("is_walked", [False, True])
def test_numbered_stops_are_not_also_named(farm, monkeypatch, is_walked):
    frames, draw = [], figures.MapDrawer().draw
    monkeypatch.setattr(
        figures.MapDrawer, "draw", lambda _, *scene: frames.append(draw(*scene)) or frames[-1]
    )
    lit, route = {"trees": np.array([1, 2])}, np.zeros((2, 2)) if is_walked else None
    figures.Map(Paper("", ""), farm.project.snapshot, lit, "", route=route, is_close=True)
    assert ("T001" in [one.text for one in frames[0].labels]) != is_walked
