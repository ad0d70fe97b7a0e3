"""One table, saved in each of the ways that people, Windows and spreadsheets save it."""

from datetime import date

import pytest

from support import column, imported

HEADERS = ["date", "pond", "ph", "do_mg_l", "count", "observer"]
ROWS = [
    ["2026-05-02", "A", "7.1", "5.25", "1200", "José"],
    ["2026-05-13", "A", "7.4", "", "1180", "José"],
    ["2026-05-24", "A", "6.9", "4.8", "1175", "Müller"],
    ["2026-05-02", "B", "8.2", "6.1", "950", "Müller"],
    ["2026-05-13", "B", "8.05", "5.9", "948", "José"],
    ["2026-05-24", "B", "7.75", "3.4", "940", "José"],
]
EXPECTED = {
    "date": [row[0] for row in ROWS],
    "pond": list("AAABBB"),
    "ph": [7.1, 7.4, 6.9, 8.2, 8.05, 7.75],
    "do_mg_l": [5.25, None, 4.8, 6.1, 5.9, 3.4],
    "count": [1200, 1180, 1175, 950, 948, 940],
    "observer": [row[5] for row in ROWS],
}


def saved(rows=ROWS, *, headers=HEADERS, separator=",", end="\n"):
    return "".join(separator.join(row) + end for row in [headers, *rows])


def changed(places, change):
    return [[change(c) if at in places else c for at, c in enumerate(row)] for row in ROWS]


def dated(spell):
    return saved(changed([0], lambda cell: spell(date.fromisoformat(cell))), separator=";")


def with_ponds(*ponds):
    return saved([[row[0], pond, *row[2:]] for row, pond in zip(ROWS, ponds, strict=True)])


def without_ponds(rows):
    return saved([[r[0], *r[2:]] for r in rows], headers=[HEADERS[0], *HEADERS[2:]])


WAYS = {
    "plain": saved(),
    "semicolons": saved(separator=";"),
    "tabs": saved(separator="\t"),
    "bars": saved(separator="|"),
    "spaces after commas": saved(separator=", "),
    "a line that names the separator": "sep=;\n" + saved(separator=";"),
    "Windows line ends": saved(end="\r\n"),
    "old Macintosh line ends": saved(end="\r"),
    "empty columns at the right": saved(end=",,\n"),
    "every cell quoted": saved(changed(range(6), '"{}"'.format)),
    "each row in one cell": saved(end=";;\n"),
    "each row in quotation marks": "".join(f'"{line}"\n' for line in saved().splitlines()),
    "MS-DOS's end of file": saved() + "\x1a",
    "a logger's three rows of headers": "TOA5,Shed,CR1000,1234,Std.32,a.CR1,5521,Daily\n"
    + saved([["TS", "", "", "mg/L", "", ""], ["", "", "Smp", "Avg", "Tot", ""], *ROWS]),
    "a total for all": saved([*ROWS, ["", "All ponds", "", "", "6393", ""]]),
    "UTF-8 with a mark": saved().encode("utf-8-sig"),
    "Excel's Unicode text": saved(separator="\t", end="\r\n").encode("utf-16"),
    "Windows-1252": saved().encode("cp1252"),
    "decimal commas": saved(separator=";").replace(".", ","),
    "quoted decimal commas": saved(changed([2, 3], lambda c: f'"{c.replace(".", ",")}"')),
    "thousands with commas": saved(changed([4], lambda cell: f'"{int(cell):,}"')),
    "thousands with points": saved(changed([4], lambda c: f"{int(c):,}".replace(",", "."))),
    "thousands with spaces": saved(changed([4], lambda c: f"{int(c):,}".replace(",", "\xa0"))),
    "exponents": saved(changed([2], lambda cell: f"{float(cell):.2E}")),
    "title rows": "Water log,,,,,\nMay 2026,,,,,\n,,,,,\n" + saved(),
    "a comment as wide as the table": "# logger, north, shed, water, log, raw\n" + saved(),
    "a row of units": saved([["yyyy-mm-dd", "", "-", "mg/L", "", ""], *ROWS]),
    "a row of dashes": saved([["", "", "-", "-", "-", ""], *ROWS]),
    "empty rows": saved([*ROWS[:3], [], [""] * 6, *ROWS[3:], []]),
    "the headers again": saved([*ROWS[:3], HEADERS, *ROWS[3:]]),
    "a total": saved([*ROWS, ["Total", "", "", "", "6393", ""]]),
    "a total with no label": saved([*ROWS, ["", "", "", "", "6393", ""]]),
    "subtotals": saved([*ROWS[:3], ["", "Jumlah A", "", "", "3555", ""], *ROWS[3:]]),
    "a note below": saved([*ROWS, ["Note: the probe was changed", "", "", "", "", ""]]),
    "units in the cells": saved(changed([3], lambda cell: cell and f"{cell} mg/l")),
    "an ID on its group's first row": with_ponds("A", "", "", "B", "", ""),
    "ditto marks": with_ponds("A", '"', '"', "B", '"', '"'),
    "a title over each pond": f"Pond A\n{without_ponds(ROWS[:3])}Pond B\n{without_ponds(ROWS[3:])}",
    "day first": dated("{:%d/%m/%Y}".format),
    "month first": dated(lambda day: f"{day.month}/{day.day}/{day.year}"),
    "dots and short years": dated("{:%d.%m.%y}".format),
    "year first with slashes": dated("{:%Y/%m/%d}".format),
    "eight digits": dated("{:%Y%m%d}".format),
    "midnight": dated("{} 00:00:00".format),
    "Excel's short month": dated(lambda day: f"{day.day}-May-26"),
    "American words": dated(lambda day: f"May {day.day}, 2026"),
    "Indonesian words": dated(lambda day: f"{day.day} Mei 2026"),
    "Spanish words": dated(lambda day: f"{day.day} de mayo de 2026"),
    "day numbers": dated(lambda day: str((day - date(1899, 12, 30)).days)),
} | {
    f"{blank} for a blank": saved(changed([3], lambda cell, blank=blank: cell or blank))
    for blank in ("NA", "#N/A", "-", "n.d.", "tidak ada", "-9999")
}


@pytest.fixture
def written(tmp_path):
    def written(content):
        path = tmp_path / "log.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return written


def cells_of(assistant):
    table = assistant.project.snapshot.table("log")
    return {one.name: table.values[one.name].cells() for one in table.layer.columns}


def unit_of(assistant, name):
    return assistant.project.snapshot.table("log").layer.column(name).unit


def warnings_of(step):
    return " ".join(one.text for one in step.change.assumptions if one.is_warning)


@pytest.mark.parametrize("way", WAYS)
def test_each_way_of_saving_gives_the_same_layer(empty, written, way):
    step = imported(empty, written(WAYS[way]))
    assert cells_of(empty) == EXPECTED
    assert unit_of(empty, "do_mg_l") == "mg/L"
    assert not warnings_of(step)


def test_pasted_rows_give_the_same_layer(empty):
    imported(empty, "log", text=saved(separator="\t", end="\r\n"))
    assert cells_of(empty) == EXPECTED


@pytest.mark.parametrize("encoding", ["cp850", "mac_roman"])
def test_an_old_code_page_is_read_or_offered(empty, written, encoding):
    path = written(saved().encode(encoding))
    [said] = [one for one in imported(empty, path).change.assumptions if "letters" in one.text]
    is_offered = {"encoding": encoding} in [options for _, options in said.choices]
    assert is_offered or cells_of(empty) == EXPECTED
    imported(empty, path, encoding=encoding, layer="again")
    assert column(empty, "again", "observer") == EXPECTED["observer"]


@pytest.mark.parametrize("header", ["DO (mg/L)", "DO [mg/l]", "Oxygen, mg/L"])
def test_a_unit_is_taken_from_its_header(empty, written, header):
    imported(empty, written(f"pond;{header}\nA;5.5\n"))
    assert unit_of(empty, header) == "mg/L"


def test_a_loggers_serial_number_does_not_hide_the_unit(empty, written):
    imported(empty, written('#,"Temp, °F (LGR S/N: 2045, SEN S/N: 2045)"\n1,82.1\n2,82.3\n'))
    assert unit_of(empty, "Temp, °F") == "°F"


def test_cells_in_several_units_are_brought_to_one(empty, written):
    imported(empty, written("tag,dbh\nA,12 cm\nB,13cm\nC,145 mm\n"))
    assert (column(empty, "log", "dbh"), unit_of(empty, "dbh")) == ([12, 13, 14.5], "cm")


@pytest.mark.parametrize(("under", "unit"), [("mm", "mm"), ("kg", "cm")])
def test_a_unit_that_contradicts_its_header_is_pointed_out(empty, written, under, unit):
    step = imported(empty, written(f"tag,dbh_cm\n,{under}\nA,120\nB,130\n"))
    assert unit_of(empty, "dbh_cm") == unit and f"says {under}" in warnings_of(step)


@pytest.mark.parametrize("header", ["tag", "batch"])
@pytest.mark.parametrize("ids", [["0104", "0205"], ["917e0459", "12e3"], ["0104", "917e0459"]])
def test_ids_that_look_like_numbers_are_kept_as_written(empty, written, header, ids):
    imported(empty, written(saved([[one, "7"] for one in ids], headers=[header, "ph"])))
    assert column(empty, "log", header) == ids


@pytest.mark.parametrize(
    ("text", "name", "cells"),
    [
        ("tag,ph\n1.2.13,7\n13.2.14,7", "tag", ["1.2.13", "13.2.14"]),
        ("tag,ph\nA,7\nB,7\n,7.5\nC,7", "tag", ["A", "B", None, "C"]),
        ("site,kg\nSoma,12\nMedia,14\nLuna,3", "site", ["Soma", "Media", "Luna"]),
        ("pond,kg,n\nA,10,1\nB,10,2\n,20,7", "kg", [10, 10, 20]),
        ("tag,dbh,h\nA,(lost),(lost)\nB,2,2\nC,3,3\nD,4,4", "tag", list("ABCD")),
        ("name,kg,n\nPond A,,\nPond B,2,1\nPond C,,\nPond D,3,1", "kg", [None, 2, None, 3]),
        ('tag,note\nA,"leans,\nsplit"\nB,5" nail', "note", ["leans,\nsplit", '5" nail']),
        ("tag,species\nA,Oak\nB,Ash\nTotal,2", "tag", ["A", "B"]),
        ("site,kg\nNan,2\nNA,3", "site", ["Nan", None]),
        ("Title\nn,ph,t,event\n1,7,28,Logged\n2,8,28\n3,9,28", "ph", [7, 8, 9]),
        ("tag,n\nA,1e308\nB,1e308\n,1e308", "tag", ["A", "B", None]),
        ("pond,price\nA,Rp 12.500\nB,Rp 13.000", "price", [12_500, 13_000]),
        ("time,ph\n2026-05-02 06.30,7", "time", ["2026-05-02 06:30:00"]),
        ("date,jam,ph\n2026-05-02,06.30,7", "date", ["2026-05-02 06:30:00"]),
        ("time,ph\n5/13/2026 12:05 AM,7", "time", ["2026-05-13 00:05:00"]),
        ("tag,lat,lon\nA,１４．５,120.7\nB,14.6,120.7", "lat", [14.5, 14.6]),
        ("tag,lat (S),lon (E)\nA,7.5,110.2", "lat (S)", [-7.5]),
    ],
)
def test_what_only_looks_like_something_else_is_read_as_meant(empty, written, text, name, cells):
    imported(empty, written(text))
    assert column(empty, "log", name) == cells


def test_an_unreadable_cell_is_named_and_its_text_is_kept(empty, written):
    step = imported(empty, written("pond,do_mg_l\nA,5.2\n\nB,<0.1\nC,4.9\n"))
    assert column(empty, "log", "do_mg_l") == [5.2, None, 4.9]
    assert column(empty, "log", "do_mg_l_as_written") == [None, "<0.1", None]
    assert "row 4" in warnings_of(step)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("pond;kg\nA;12.5\nB;13,250\nC;14.1", "13,250"),
        ("rfid,kg\n9.82E+14,4\n9.82E+14,5", "cut off"),
        ("tag,dbh,,tag,dbh\n1,10,,3,13\n2,11,,4,14", "repeat across"),
        ("pond,deaths\nA,nil\nB,2\nC,3", "“nil”"),
        ("date,ph\n2-May,7\n3-May,7", "kept as text"),
        ("tag,lat,lon\nA,7.5 S,110.2\nB,7.6,110.3", "no hemisphere"),
        ("time,ph\n13/05/2026 06:30 UTC,7", "in UTC"),
    ],
)
def test_a_doubtful_reading_is_pointed_out(empty, written, text, words):
    assert words in " ".join(imported(empty, written(text)).change.notes)


def test_a_row_that_is_left_out_is_named_and_can_be_kept(empty, written):
    path = written(WAYS["a total"])
    [said] = [one for one in imported(empty, path).change.assumptions if "row 8" in one.text]
    imported(empty, path, layer="all", **said.choices[0][1])
    assert column(empty, "all", "count") == [*EXPECTED["count"], 6393]


@pytest.mark.parametrize(
    ("header", "cells", "readings"),
    [
        ("date", ["02/05/2026", "03/05/2026"], ["2026-05-02", "2026-02-05"]),
        ("date", ["02.05.26", "03.05.26"], ["2026-05-02", "2026-02-05"]),
        ("date", ["26/05/02", "26/05/03"], ["2002-05-26", "2026-05-02"]),
        ("sample", ["1-2-10", "1-3-11"], ["2010-02-01", "2010-01-02", "1-2-10"]),
        ("feed_kg", ["1,250", "980"], [1250, 1.25]),
        ("feed_kg", ["1.250", "980"], [1.25, 1250]),
    ],
)
def test_what_reads_two_ways_is_asked_and_never_guessed(empty, written, header, cells, readings):
    path = written(saved([[cell, "A"] for cell in cells], headers=[header, "pond"], separator="\t"))
    asked = empty.import_file(path)
    assert cells[0] in asked.message and not empty.project.snapshot.tables
    for words, options in asked.data["choices"]:
        imported(empty, path, layer=words, **options)
    assert [column(empty, words, header)[0] for words, _ in asked.data["choices"]] == readings


def test_a_quotation_mark_that_would_swallow_the_last_rows_is_refused(empty, written):
    step = empty.import_file(written('tag,dbh,note\nA,1,"big\nB,2,ok\n'))
    assert "line 2 that is never closed" in step.message
