"""Each shortcut that a large file takes gives just what the plain way gives."""

import csv
import io
import random

import numpy as np
import pytest
import shapely

from fieldhand.core.errors import FieldhandError
from fieldhand.core.importing import cells, coded, columns, drafting, footers, matching
from fieldhand.core.importing.formats import delimited
from fieldhand.core.importing.importer import prepare
from fieldhand.core.importing.options import ImportOptions
from fieldhand.core.importing.source import tidied
from fieldhand.core.project import blobs, reading
from fieldhand.core.project.points import Points
from fieldhand.core.project.values import Values
from fieldhand.core.words.text import identity
from support import column, imported

WRITERS = {
    "tag": lambda row, dice: f"T{row:04}",
    "number": lambda row, dice: str(row),
    "dbh_cm": lambda row, dice: f"{dice.uniform(5, 90):.1f}",
    "ph": lambda row, dice: f"{dice.uniform(5, 9):.3f}",
    "date": lambda row, dice: f"2026-05-{dice.randint(1, 28):02}",
    "time": lambda row, dice: f"2026-05-02{dice.choice(' T')}{dice.randint(0, 23):02}:30",
    "lat": lambda row, dice: f"{dice.uniform(-8, -7):.5f}",
    "health": lambda row, dice: dice.choice(["well", "missing", "Na"]),
}
ODD_CELLS = [
    "", "NA", "nan", " 5 ", "-9999", "007", "1e5", "9.82E+14", "ca. 12", "12 cm", "Total", "--",
    "2026-02-30", "2026-05-02 24:00", "2026-05-02T06:30Z", "2026-05-02 06.30", "3/5/2026",
    '="01"', "'=x", '"1\n2"', '"1,5"', "e\u0301", "\u200b7", "1234567890123456", "7°41'S", "?",
]  # fmt: skip


def outcome(assistant, text):
    try:
        change = prepare(assistant.project, ImportOptions(path="rows", text=text))
    except FieldhandError as refusal:
        return str(refusal)
    (new,) = change.new_layers
    stored = {name: repr(list(held)) for name, held in new.cells.items()}
    held = {name: (one.cells(), one.words.tolist()) for name, one in new.values.items()}
    return change.assumptions, new.layer, stored, held


def take_no_shortcuts(patch):
    def is_written_as(self, pattern):
        return all(map(pattern.fullmatch, self.texts()))

    for module in (cells, columns, footers):
        patch.setattr(module, "all_tidied", lambda some: list(map(tidied, some)))
    patch.setattr(columns, "_are_blank", lambda words: [columns.is_blank(w, True) for w in words])
    patch.setattr(columns.RawColumn, "is_written_as", is_written_as)
    patch.setattr(cells, "plain_dates", lambda column: None)
    patch.setattr(drafting, "values_of", lambda kind, some: Values.of(kind, list(some)))


@pytest.mark.parametrize("odd", ODD_CELLS)
def test_an_odd_cell_on_the_last_row_is_judged_as_it_would_be_anywhere(empty, monkeypatch, odd):
    dice = random.Random(odd)
    for header in WRITERS:
        headers = dice.sample([header, *dice.sample(sorted(set(WRITERS) - {header}), 2)], 3)
        rows = [[WRITERS[one](row, dice) for one in headers] for row in range(25)]
        rows[-1][headers.index(header)] = odd
        text = "\n".join(map(",".join, [headers, *rows]))
        with monkeypatch.context() as patch:
            take_no_shortcuts(patch)
            plain = outcome(empty, text)
        with monkeypatch.context() as patch:
            patch.setattr(coded, "PIECE", 7)
            patch.setattr(coded, "_MOST_PLACES", 5)
            patch.setattr(delimited, "_ROWS_AT_A_TIME", 4)
            patch.setattr(delimited, "_CHARACTERS_AT_A_TIME", 30)
            assert outcome(empty, text) == plain, text


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_cells_with_line_ends_survive_being_read_in_pieces(empty, monkeypatch, end):
    monkeypatch.setattr(delimited, "_CHARACTERS_AT_A_TIME", 11)
    dice, text = random.Random(end), io.StringIO()
    notes = [dice.choice(["bent", "one\ntwo", 'said "no"', "a, b"]) for _ in range(700)]
    writer = csv.writer(text, lineterminator=end, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows([("tree", "notes"), *enumerate(notes)])
    change = prepare(empty.project, ImportOptions(path="rows", text=text.getvalue()))
    assert list(change.new_layers[0].cells["notes"]) == notes


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_an_accent_on_the_last_row_decides_the_encoding(empty, tmp_path, monkeypatch, encoding):
    monkeypatch.setattr(delimited, "_CHARACTERS_AT_A_TIME", 50)
    species = [*["Teak"] * 60, "Ipê roxo"]
    text = "tree,species\n" + "".join(f"{n},{one}\n" for n, one in enumerate(species))
    (path := tmp_path / "trees.csv").write_text(text, encoding)
    imported(empty, path)
    assert column(empty, "trees", "tree") == list(range(61))
    assert column(empty, "trees", "species") == species


def test_points_are_stored_as_shapely_would_store_them():
    xy = np.random.default_rng(1).uniform(-1e7, 1e7, (50, 2)).round()
    xy[[0, 17, -1]], xy[3, 1] = np.nan, 0
    points = [None if np.isnan(x) else shapely.Point(x, y) for x, y in xy]
    assert list(Points(xy)) == points
    assert blobs.encode_points(xy, 32749) == blobs.encode(np.array(points), 32749)


@pytest.mark.parametrize("swap", [False, True])
def test_a_new_layer_holds_what_is_read_back_from_the_file(empty, tmp_path, monkeypatch, swap):
    monkeypatch.setattr(coded, "PIECE", 64)
    dice = random.Random(2)
    rows = [
        [*(write(row, dice) for write in WRITERS.values()), 540000.5 + row, 9200000 + row]
        for row in range(900)
    ]
    rows[5][-1], rows[6][0], rows[-1][2] = "", "NA", "ca. 12"
    with (path := tmp_path / "trees.csv").open("w", newline="") as file:
        csv.writer(file).writerows([[*WRITERS, "a", "b"], *rows])
    x, y = "ba" if swap else "ab"
    (new,) = imported(empty, path, crs="EPSG:32749", x=x, y=y).change.new_layers
    with empty.project.reading() as connection:
        table = reading.read_table(connection, "trees", None)
        query = "SELECT min_x, min_y, max_x, max_y FROM gpkg_contents WHERE table_name = 'trees'"
        assert connection.execute(query).fetchone() == (540000.5, 9200000, 540899.5, 9200899)
    np.testing.assert_array_equal(new.xy, table.shapes.xy)
    assert list(new.values) == list(table.values)
    for name, held in table.values.items():
        assert (new.values[name].kind, new.values[name].cells()) == (held.kind, held.cells())


def paired_one_by_one(sides, free, only_unique):
    old, new = (list(zip(*side, strict=True)) for side in zip(*sides, strict=True))
    waiting, asking = (np.flatnonzero(side).tolist() for side in free)
    paired = [-1] * len(new)
    for row in asking:
        alike = [one for one in waiting if old[one] == new[row] and one not in paired]
        rivals = [one for one in asking if new[one] == new[row]]
        is_sure = len(alike) == len(rivals) == 1 and -np.inf not in new[row]
        if alike and (is_sure or not only_unique):
            paired[row] = alike[0]
    return paired


@pytest.mark.parametrize("only_unique", [False, True])
def test_rows_are_paired_as_they_would_be_one_by_one(only_unique):
    dice = np.random.default_rng(3)
    for _ in range(300):
        sizes = dice.integers(0, 14, 2)
        sides = [
            tuple(dice.choice([-np.inf, 0, 1.5, 2], size) for size in sizes)
            for _ in range(dice.integers(1, 4))
        ]
        free = tuple(dice.random(size) < 0.8 for size in sizes)
        found = matching.pair_rows(sides, free, only_unique)
        assert found.tolist() == paired_one_by_one(sides, free, only_unique)


def test_a_few_ids_are_found_among_many_however_they_are_spelt():
    tags = [*(f"T{n}" for n in range(300)), "t7", "0104", "Straße", "0", "T070", None]
    held, wanted = Values.of("text", tags), ["t7 ", 104.0, "STRASSE", "00", "T70", "T999"]
    names = set(map(identity, wanted)) - {"t999"}
    assert matching.classes_named(held, wanted) == {one: held.by_identity[one] for one in names}


def test_repeats_are_found_among_more_columns_than_one_number_can_tell_apart():
    table = np.random.default_rng(4).integers(0, 1000, (400, 12)).astype(float)
    table[[50, -1]] = table[0]
    table[50, 0] += 1
    marks = matching.row_marks([Values("real", one) for one in table.T])
    assert matching.count_repeats(marks) == 1
    assert marks[0] == marks[-1]


def test_a_few_rows_join_a_long_register(empty, tmp_path):
    path = tmp_path / "trees.csv"
    path.write_text("tag,dbh_cm\n" + "".join(f"T{n},20\n" for n in range(500)))
    imported(empty, path)
    path.write_text("tag,dbh_cm\nt3,20\nt499,21.5\nT500,9\n")
    imported(empty, path, append=True)
    assert column(empty, "trees", "tag")[-2:] == ["T499", "T500"]
    assert column(empty, "trees", "dbh_cm")[-3:] == [20, 21.5, 9]
