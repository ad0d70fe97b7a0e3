"""Shading by an answer, going to a place, and measuring."""

import json

import numpy as np
import pytest

from fieldhand.core.drawing.pointing import destination, tip_at
from fieldhand.core.drawing.positions import measured, said
from fieldhand.core.drawing.scene import Scene
from fieldhand.core.drawing.styles import Look
from fieldhand.core.query.query import Condition, Group, Measure
from support import imported, result_of

POND_B = (540250, 9199965)


def shading(assistant, *results):
    found = Scene(assistant.project.snapshot, results=results).shading()
    if found is None:
        return None
    table = assistant.project.snapshot.table(found.layer)
    return dict(
        zip(map(table.row_name, range(len(table))), found.figures.values.cells(), strict=True)
    )


@pytest.mark.parametrize(
    "question", ["mean dbh per plot", "trees per plot", "biomass of each pond"]
)
def test_an_answer_shades_each_feature_by_its_own_figure(farm, question):
    result = farm.ask(question).results[0]
    place = next(place for place, column in enumerate(result.columns) if column.is_figure)
    assert shading(farm, result) == {row[0]: row[place] for row in result.rows()}


@pytest.mark.parametrize(
    "question",
    ["trees by species", "list the ponds", "biomass of pond B", "trees by plot and species"],
)
def test_without_one_figure_for_each_feature_nothing_is_shaded(farm, question):
    assert shading(farm, *farm.ask(question).results[:1]) is None


def test_a_group_shades_all_its_features_but_none_that_were_left_out(empty, tmp_path):
    rows = [
        ("F1", "Clay", 2),
        ("F2", "clay", 4),
        ("F3", "Sand", 9),
        ("F4", "Sand", 0),
        ("F5", None, 1),
    ]
    features = [
        {
            "type": "Feature",
            "properties": {"field": name, "soil": soil, "bales": bales},
            "geometry": {
                "type": "Polygon",
                "coordinates": [
                    [
                        [8 + at / 100, 48],
                        [8.005 + at / 100, 48],
                        [8 + at / 100, 48.004],
                        [8 + at / 100, 48],
                    ]
                ],
            },
        }
        for at, (name, soil, bales) in enumerate(rows)
    ]
    path = tmp_path / "fields.geojson"
    path.write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    imported(empty, path)
    result = result_of(
        empty,
        "fields",
        where=[[Condition(column="bales", op=">", values=[0])]],
        group_by=[Group(column="soil")],
        measures=[Measure(stat="mean", column="bales")],
    )
    assert shading(empty, result) == {"F1": 3, "F2": 3, "F3": 9, "F4": None, "F5": None}


def test_colours_and_tips_follow_an_edit(farm):
    def seen():
        scene = Scene(farm.project.snapshot, looks={"ponds": Look(colour_by="ph")})
        labels = [entry.label for entry in scene.style(scene.snapshot.table("ponds")).legend]
        return labels, tip_at(scene, *POND_B, 1)

    assert seen() == (["6.2", "7.1", "7.4"], "Pond B\npH: 6.2")
    assert farm.ask("set the ph of pond B to 7.9 in the ponds layer").status == "changed"
    assert seen() == (["7.1", "7.4", "7.9"], "Pond B\npH: 7.9")


@pytest.mark.parametrize(
    ("typed", "layers"), [("t021", ["trees"]), ("pond b", ["ponds"]), ("B", ["plots", "ponds"])]
)
def test_an_id_leads_to_all_that_it_names(farm, typed, layers):
    assert sorted(destination(farm.project.snapshot, typed).features) == layers


def test_a_position_is_read_however_it_is_written(farm):
    snapshot = farm.project.snapshot
    shown = [said(POND_B, snapshot.plane, notation) for notation in ("degrees", "utm")]
    assert shown[1] == "UTM 49 south, 540250 E, 9199965 N"
    lat, lon = (float(half.split("°")[0]) for half in shown[0].split(", "))
    typed = [
        f"-{lat}, {lon}",
        f"{lon} -{lat}",
        f"7°{(lat - 7) * 60:.5f}'S {lon}E",
        "540250,9199965",
        "49M 540250 9199965",
        "49S 540250mE 9199965mN",
        "540250,0; 9199965,0",
    ]
    for text in (*shown, *typed):
        assert destination(snapshot, text).pin == pytest.approx(POND_B, abs=0.2), text


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ("T9999", "is no ID"),
        ("95.0, 200.0", "not on this map"),
        ("77M 540250 9199965", "not on this map"),
        ("7.2, 111.3", "km from your records"),
        ("-7, 111", "km from your records"),
    ],
)
def test_a_doubtful_destination_is_said_to_be_so(farm, typed, words):
    assert words in destination(farm.project.snapshot, typed).words


def test_lengths_and_areas_are_true():
    square = (np.array([(0, 0), (300, 0), (300, 400), (0, 400)]) + POND_B).tolist()
    a, b, c, d = map(tuple, square)
    assert measured([a, c], "EPSG:32749") == "Length 500 m"
    assert measured([a, b, c, d], "EPSG:32749") == (
        "Length 1,000 m · area 12 ha · all the way round 1,400 m"
    )
    assert "crosses itself" in measured([a, c, b, d], "EPSG:32749")
    # At 60° north, Web Mercator doubles every length.
    assert measured([(0, 8_399_738), (1000, 8_399_738)], "EPSG:3857") == "Length 501.3 m"
