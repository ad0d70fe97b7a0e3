import json

import pytest
from click.testing import CliRunner
from reportlab.pdfgen.canvas import Canvas

from fieldhand.core.cli.main import fieldhand
from fieldhand.core.importing.rules.proposing import propose, proposed_by_documents
from fieldhand.core.library.splitting import passages
from fieldhand.core.measures.limits.names import action_for, limit_words
from fieldhand.core.project.snapshot import Snapshot
from support import SAMPLE, imported


def limits_in(text):
    return propose(Snapshot(0, {}), passages("sop.md", f"# SOP\n\n{text}".encode())).limits


def table(header, *rows):
    rule = "|".join("---" for _ in header.split("|"))
    return "\n".join(f"| {line} |" for line in (header, rule, *rows))


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("Keep water temperature between 75 and 86°F.", ["temperature 75 to 86 °F"]),
        ("TAN should not exceed 2.0 ppm.", ["total ammonia at most 2 mg/L"]),
        ("Do not let dissolved oxygen fall below 4 ppm.", ["oxygen at least 4 mg/L"]),
        ("pH must not go below 6.8 or above 8.8.", ["pH 6.8 to 8.8"]),
        (
            "Temperature must not exceed 18 °C for trout or 30 °C for carp.",
            ["temperature at most 18 °C for trout", "temperature at most 30 °C for carp"],
        ),
        ("A pond is safe when its pH is between 6.5 and 9.", ["pH 6.5 to 9"]),
        ("- DO: ≥ 4 mg/L", ["oxygen at least 4 mg/L"]),
        ("pH should be 7–8.6 (ideally 7.5–8).", ["pH 7 to 8.6", "ideal pH 7.5 to 8"]),
        ("The TAN limit is 0,5 mg/L (was 1,0).", ["total ammonia at most 0.5 mg/L"]),
        ("Humidity should be kept between 50% and 70%.", ["humidity 50 to 70%"]),
        ("If DO falls below 3.5 mg/L, start the aerators.", ["oxygen at least 3.5 mg/L"]),
        (
            "DO must be over 3 mg/L at dawn and over 6 mg/L in the afternoon.",
            ["oxygen over 3 mg/L in the morning", "oxygen over 6 mg/L in the afternoon"],
        ),
        (
            "## Minimum oxygen\n\n- Tilapia: 3 mg/L\n- Carp: 4 mg/L",
            ["oxygen at least 3 mg/L for tilapia", "oxygen at least 4 mg/L for carp"],
        ),
        (
            table("Parameter | Optimal | Critical", "Oxygen | > 8 mg/L | < 6 mg/L"),
            ["ideal oxygen over 8 mg/L", "oxygen at least 6 mg/L"],
        ),
        (
            table("Measure | Min | Max | Unit", "EC | 0.8 | 2.0 | mS/cm"),
            ["conductivity 0.8 to 2 mS/cm"],
        ),
        (
            table("Species | Temperature (°C) | Min DO (mg/L)", "Trout | 10-18 | 6"),
            ["temperature 10 to 18 °C for trout", "oxygen at least 6 mg/L for trout"],
        ),
        (
            table("Parameter | Old limit | New limit", "Nitrite | < 1 mg/L | < 0.3 mg/L"),
            ["nitrite under 0.3 mg/L"],
        ),
        (
            "Dawn oxygen has to be 4 ppm or better, though we like to see it between 5 and 7 ppm.",
            ["oxygen at least 4 mg/L in the morning", "ideal oxygen 5 to 7 mg/L in the morning"],
        ),
        (
            "Noon oxygen must be at least 7 ppm, because it falls overnight.",
            ["oxygen at least 7 mg/L in the afternoon"],
        ),
        (
            "Nitrite must not exceed 1 ppm for trout and char, or 3 ppm for carp and koi.",
            [
                f"nitrite at most {most} mg/L for {fish}"
                for most, fish in ((1, "trout"), (1, "char"), (3, "carp"), (3, "koi"))
            ],
        ),
        ("Turbidity of more than 40 NTU is over the limit.", ["turbidity at most 40 NTU"]),
        ("Salinity is allowed from 10 until 25 ppt.", ["salinity 10 to 25 ppt"]),
        ("Deaths must not exceed 12 fish per tank per day.", ["deaths at most 12"]),
        (
            "A stand must have at least 900 live stems per hectare.",
            ["stocking density at least 900 per ha"],
        ),
        (
            table("Species | Max density (kg/m3)", "Trout | 45"),
            ["stocking density at most 45 kg/m³ for trout"],
        ),
        (
            "CO2 shall not exceed 20 mg/L, and should be below 12 mg/L.",
            ["carbon dioxide at most 20 mg/L", "ideal carbon dioxide under 12 mg/L"],
        ),
        (
            "Temperature shall not exceed 19 °C in trout tanks, nor 14 °C in char tanks.",
            ["temperature at most 19 °C for trout", "temperature at most 14 °C for char"],
        ),
        (
            "pH must be 6 to 9. The best for growth is from 7 to 8.",
            ["pH 6 to 9", "ideal pH 7 to 8"],
        ),
        ("pH must be 6 to 9. The best for sale is from 300 to 400.", ["pH 6 to 9"]),
        ("Stocking density is capped at 20 kg/m3.", ["stocking density at most 20 kg/m³"]),
        ("The faecal egg count must not go above 500 epg.", ["fec at most 500"]),
        ("Secchi depth under 25 cm is not acceptable.", ["Secchi depth at least 25 cm"]),
        ("Alkalinity cannot be under 60 mg/L.", ["alkalinity at least 60 mg/L"]),
        (table("Item | Limit", "Morts per cage per day | 30 or fewer"), ["deaths at most 30"]),
        (
            "## Trout and char\n\n- pH: 6–8",
            ["pH 6 to 8 for trout", "pH 6 to 8 for char"],
        ),
        ("## How cold may it get?\n\nNever below 12 °C.", ["temperature at least 12 °C"]),
    ],
)
def test_limits_are_found_in_sentences_and_tables(text, wanted):
    assert sorted(map(limit_words, limits_in(text))) == sorted(wanted)


@pytest.mark.parametrize(
    "text",
    [
        "Until then the limit was on TAN, which had to be under 0.5 mg/L.",
        "Calibrate the meter with buffers of pH 4 to 7.",
        "Until March 2024 we used a pH range of 6 to 9.5.",
        "Alkalinity under 100 ppm: apply dolomite.",
        "Dose chlorine at 20–30 ppm.",
        "Temperature must not change by more than 2 °C.",
        "If the temperature is below 20 °C, feed once a day.",
        "pH must be recorded for ponds 1-8.",
        "At pH above 8, more ammonia is in the toxic form.",
        "## Transport\n\nKeep oxygen above 7 mg/L.",
        "Dear customer,\n\nKeep oxygen above 5 mg/L.",
        "pH must be 6 to 8. pH must be 7 to 9.",
        "pH must be 60 to 80.",
        "Salinity above 30 ppt needs a second sample.",
        "Regeneration must reach 2000 seedlings per hectare.",
        "## Limits\n\n- Rectal temperature above 39.5 C is a fever.",
        "Deaths must not exceed 2% per day.",
        "Deaths must not exceed 40 per week.",
        "Deaths on the farm must not exceed 100 fish per day.",
        table("Date | pH", "3 May | 6.1"),
    ],
)
def test_other_figures_do_not_become_limits(text):
    assert limits_in(text) == []


def test_an_action_stays_with_its_own_end():
    (limit,) = limits_in("pH must be 6.5 to 8.5.\n\nIf pH is below 6.5, add lime.")
    assert [action_for(limit, side) for side in ("low", "high")] == [
        "If pH is below 6.5, add lime.",
        "",
    ]


def test_a_measure_gets_its_own_rows_action():
    rows = ("Oxygen (mg/L) | 6 | Open the cone", "Oxygen saturation (%) | 70 | Check the probe")
    found = limits_in(table("Parameter | Minimum | Action", *rows))
    assert [one.action for one in found] == ["Open the cone", "Check the probe"]


def test_limits_come_and_go_with_their_document(empty):
    imported(empty, SAMPLE / "pond-sop.md")
    assert [one.meaning for one in empty.project.snapshot.limits] == [
        "ph",
        "oxygen",
        "unionised_ammonia",
    ]
    empty.call("undo", {})
    assert empty.project.snapshot.limits == ()


def test_limits_that_were_left_out_can_be_found_later(empty):
    imported(empty, SAMPLE / "pond-sop.md", take={"limit 2": False})
    assert [one.meaning for one in proposed_by_documents(empty.project)] == ["oxygen"]


def test_a_limit_that_differs_from_one_in_force_is_warned_of(farm, tmp_path):
    (tmp_path / "new.md").write_text("pH must be 7 to 9.")
    notes = imported(farm, tmp_path / "new.md").change.notes
    assert any("already has pH 6.5 to 8.5" in note for note in notes)


def test_a_pdf_gives_the_page_and_a_scan_is_warned_of(empty, tmp_path):
    for name, text in (("sop.pdf", "Nitrite must stay under 0.3 mg/L."), ("scan.pdf", "")):
        canvas = Canvas(str(tmp_path / name))
        canvas.showPage()
        canvas.drawString(72, 600, text)
        canvas.save()
    assert imported(empty, tmp_path / "sop.pdf").change.limits[0].page == 2
    assert "has no text" in imported(empty, tmp_path / "scan.pdf").change.notes[0]


@pytest.mark.parametrize(
    ("flags", "taken"), [([], 3), (["--skip-limit", "1"], 2), (["--no-limits"], 0)]
)
def test_the_preview_shows_each_limit(tmp_path, flags, taken):
    command = ["import", str(tmp_path / "a.gpkg"), str(SAMPLE / "pond-sop.md"), "--json", *flags]
    report = json.loads(CliRunner().invoke(fieldhand, command).stdout)
    assert (report["status"], sum("From: “" in one for one in report["notes"])) == (
        "preview",
        taken,
    )
