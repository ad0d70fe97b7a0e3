import itertools
import math
import zipfile

import numpy as np
import pyproj
import pytest
import shapely
import xlsxwriter

from support import column

HERE = (110.3525, -7.6875)
UTM = pyproj.Transformer.from_crs(4326, 32749, always_xy=True)
EAST, NORTH = (round(one, 2) for one in UTM.transform(*HERE))
SQUARE = [(0, 0), (100, 0), (100, 100), (0, 100)]


@pytest.fixture
def bring(empty, tmp_path):
    def bring(*lines, name="trees", **options):
        (tmp_path / f"{name}.csv").write_text("\n".join(lines), encoding="utf-8")
        return empty.import_file(tmp_path / f"{name}.csv", **options)

    return bring


@pytest.fixture
def shapes(empty):
    return lambda layer="trees": empty.project.snapshot.table(layer).shapes


def is_here(shapes, row=0, place=HERE):
    return shapes.to("EPSG:4326").xy[row] == pytest.approx(place, abs=1e-6)


def warnings(step):
    return " ".join(one.text for one in step.change.assumptions if one.is_warning)


def in_degrees(east, north):
    """Latitude and longitude of the place so many metres from HERE."""
    lon, lat = UTM.transform(EAST + east, NORTH + north, direction="INVERSE")
    return f"{lat:.8f},{lon:.8f}"


@pytest.mark.parametrize(
    "headers",
    [
        "Latitude;Longitude", "LAT;LONG", "gps_lat;gps_lng", "Lat (°);Lon (°)",
        "decimalLatitude;decimalLongitude", "Lintang;Bujur", "Garis Lintang;Garis Bujur",
        "Latitud;Longitud", "Latitude (graus);Longitude (graus)", "Latitude WGS84;Longitude WGS84",
        "Breitengrad;Längengrad", "Geogr. Breite;Geogr. Länge",
    ],
)  # fmt: skip
def test_degrees_are_found_under_headers_in_six_languages(bring, shapes, headers):
    bring(f"id;{headers}", "T1;-7,6875;110,3525", "T2;-7,6876;110,3526")
    assert is_here(shapes())


@pytest.mark.parametrize(
    "header",
    ["tag,Breite,Länge", "tag,longitud_cm,peso_g", "tag,long_axis,lat_branches"],
)
def test_lengths_and_widths_are_not_positions(bring, shapes, header):
    bring(header, "T1,12,30", "T2,14,35")
    assert shapes() is None


@pytest.mark.parametrize(
    "cells",
    [
        "7°41'15\"S;110°21'09\"E", "S 7° 41′ 15″;E 110° 21′ 9″", "7 41 15 S;110 21 9 E",
        "S07°41.250';E110°21.150'", "-7°41'15\";110°21'9\"", "7°41'15,0\" LS;110°21'9,0\" BT",
        "7.6875 S;110.3525 E", "-7.6875°;110.3525°", "7º41'15''S;110º21'09''L",
    ],
)  # fmt: skip
def test_degrees_minutes_and_seconds(bring, shapes, cells):
    bring("id;lat;lon", f"T1;{cells}", f"T2;{cells}")
    assert is_here(shapes())


@pytest.mark.parametrize(
    ("headers", "lon"), [("latitud;longitud", -6.5), ("Breitengrad;Längengrad", 6.5)]
)
def test_o_is_west_except_in_german(bring, shapes, headers, lon):
    bring(f"id;{headers}", "T1;48°30'N;6°30'O", "T2;48°30'N;6°31'O")
    assert is_here(shapes(), place=(lon, 48.5))


def test_a_minus_before_nought_degrees_counts(bring, shapes):
    bring("id;lat;lon", "T1;-0°30'00\";110°30'00\"", "T2;-0°31'00\";110°30'00\"")
    assert is_here(shapes(), place=(110.5, -0.5))


def test_the_hemisphere_may_have_a_column_of_its_own(bring, shapes):
    bring("id,lat,N/S,lon,E/W", "T1,7.6875,S,110.3525,E", "T2,7.6876,S,110.3526,E")
    assert is_here(shapes())


@pytest.mark.parametrize(
    "headers", ["Latitude (S),Longitude (W)", "Lat °S,Long °W", "lat_south,lon_west"]
)
def test_the_hemisphere_may_be_in_the_header(bring, shapes, headers):
    bring(f"id,{headers}", "T1,3.125,60.025", "T2,3.126,60.026")
    assert is_here(shapes(), place=(-60.025, -3.125))


@pytest.mark.parametrize(
    ("header", "cell"),
    [
        ("koordinat", "-7.6875, 110.3525"),
        ("where", "7°41'15\"S 110°21'09\"E"),
        ("lon_lat", "110.3525, -7.6875"),
        ("geometry", "POINT (110.3525 -7.6875)"),
        ("geometry", f"SRID=32749;POINT({EAST} {NORTH})"),
        ("Record the place", "-7.6875 110.3525 120.5 4.8"),
    ],
)
def test_a_whole_position_in_one_column(bring, shapes, header, cell):
    cell = cell.replace('"', '""')
    bring(f"id,{header}", f'T1,"{cell}"', f'T2,"{cell}"')
    assert is_here(shapes())


def test_a_header_that_puts_longitude_first_is_believed(bring, shapes):
    bring("id;long/lat", "T1;36.8219, -1.2921", "T2;36.8220, -1.2922")
    assert is_here(shapes(), place=(36.8219, -1.2921))


@pytest.mark.parametrize(
    "headers",
    [
        "easting,northing", "X,Y", "UTM_E,UTM_N", "Timur,Utara", "Este,Norte", "Leste,Norte",
        "Est,Nord", "Rechtswert,Hochwert", "coord_x,coord_y", "POINT_X,POINT_Y", "E,N",
    ],
)  # fmt: skip
def test_a_grid_is_asked_for_and_never_guessed(bring, shapes, headers):
    lines = f"id,{headers}", f"T1,{EAST},{NORTH}", f"T2,{EAST + 5},{NORTH + 5}"
    assert bring(*lines).data.get("needs") == "crs"
    bring(*lines, crs="EPSG:32749")
    assert is_here(shapes())


def test_the_system_that_puts_them_beside_the_project_is_offered_first(bring, shapes):
    bring("name,lat,lon", f"gate,{in_degrees(300, 0)}", name="places")
    lines = "id,x,y", f"T1,{EAST},{NORTH}"
    words, options = bring(*lines).data["choices"][0]
    assert words == "WGS 84 / UTM zone 49S, beside the other layers"
    bring(*lines, **options)
    assert is_here(shapes())


def test_a_national_grid_is_offered_where_it_fits_but_not_for_utm(bring):
    offered = bring("id,x,y", "T1,974350,6581660").data["choices"]
    assert {"crs": "EPSG:2154"} in [options for _, options in offered]
    step = bring("id,UTM.EW,UTM.NS", "T1,625754,1011569")
    assert [words for words, _ in step.data["choices"]] == ["Leave them off the map"]


def test_wkt_in_metres_is_asked_about(bring, shapes):
    lines = "id,wkt", f"T1,POINT ({EAST} {NORTH})"
    assert bring(*lines).data["needs"] == "crs"
    bring(*lines, crs="EPSG:32749")
    assert is_here(shapes())


@pytest.mark.parametrize("zone", ["49M", "49S", "49 south"])
def test_a_zone_in_the_file_settles_the_system(bring, shapes, zone):
    bring("id,zone,easting,northing", f"T1,{zone},{EAST},{NORTH}")
    assert is_here(shapes())


@pytest.mark.parametrize("zone", ["17", "17S"])
def test_a_zone_that_could_be_in_either_hemisphere_is_asked_about(bring, zone):
    step = bring("id,zone,easting,northing", f"T1,{zone},747385,4308506")
    assert [one["crs"] for _, one in step.data["choices"]] == ["EPSG:32617", "EPSG:32717"]


def test_impossible_axes_are_swapped_and_can_be_left(bring, shapes):
    step = bring("id,lat,lon", "T1,110.3525,-7.6875", "T2,110.3526,-7.6876")
    assert is_here(shapes()) and "swapped" in warnings(step)
    assert step.change.assumptions[0].choices == (("Leave them as written", {"swap": False}),)


def test_possible_axes_are_swapped_when_that_brings_them_home(bring, shapes):
    bring("name,lat,lon", "gate,-1.292,36.821", name="places")
    step = bring("id,lat,lon", "T1,36.8219,-1.2921", "T2,36.8220,-1.2922")
    assert is_here(shapes(), place=(36.8219, -1.2921)) and "swapped" in warnings(step)


def test_swapped_eastings_and_northings_are_noticed(bring, shapes):
    step = bring("id,x,y", f"T1,{NORTH},{EAST}", crs="EPSG:32749")
    assert is_here(shapes()) and "swapped" in warnings(step)


def test_rows_with_no_real_position_are_kept_and_named(bring, shapes):
    good = [f"T{at},{in_degrees(at, 0)}" for at in range(4)]
    step = bring("id,lat,lon", *good, "T5,0,0", "T6,,", "T7,-97.5,110.3")
    assert shapes().placed.tolist() == [True] * 4 + [False] * 3
    assert "rows 6, 7 and 8" in warnings(step)


def test_a_point_that_lost_its_minus_is_pointed_out(bring):
    good = [f"T{at},{in_degrees(at * 9, at)}" for at in range(5)]
    step = bring("id,lat,lon", *good, "T9,7.6875,110.3525")
    assert "Far from the others, by up to 1,700 km: row 7" in warnings(step)


def test_a_layer_far_from_the_project_is_pointed_out(bring):
    bring("name,lat,lon", f"gate,{in_degrees(0, 0)}", name="places")
    assert "km from the rest of the project" in warnings(bring("id,lat,lon", "T1,7.6875,110.3525"))


@pytest.mark.parametrize("order", [(0, *rest) for rest in itertools.permutations((1, 2, 3))])
def test_corners_in_any_order_make_a_plot(bring, shapes, order):
    lines = [
        f"{plot},{at + 1},{in_degrees(SQUARE[at][0] + shift, SQUARE[at][1])}"
        for at in order
        for plot, shift in (("A", 0), ("B", 200))
    ]
    bring("plot,corner,lat,lon", *lines, name="plots")
    assert shapes("plots").areas == pytest.approx([10_000, 10_000], rel=0.002)


def test_a_plot_with_a_notch_keeps_the_order_it_was_walked_in(bring, shapes):
    walked = [(0, 0), (100, 0), (100, 20), (20, 20), (20, 100), (0, 100)]
    bring(
        "plot,corner,lat,lon",
        *(f"A,{at},{in_degrees(*xy)}" for at, xy in enumerate(walked)),
        name="plots",
    )
    assert shapes("plots").areas == pytest.approx([3600], rel=0.002)


def test_four_trees_in_a_plot_are_not_its_corners(bring, shapes):
    bring(
        "plot,dbh_cm,lat,lon", *(f"A,{10 + at},{in_degrees(*xy)}" for at, xy in enumerate(SQUARE))
    )
    assert shapes().kind == "point"


@pytest.mark.parametrize(
    "headers", ["lat{0},lon{0}", "Corner {0} Latitude,Corner {0} Longitude", "{1}_lat,{1}_lon"]
)
def test_corners_side_by_side_make_a_plot(bring, shapes, headers):
    names = (headers.format(at, side) for at, side in enumerate(("SW", "NE", "SE", "NW"), 1))
    cells = [in_degrees(*SQUARE[at]) for at in (0, 2, 1, 3)]
    bring(
        f"plot,{','.join(names)}",
        f"A,{','.join(cells)}",
        f"B,{','.join(cells[:3])},,",
        name="plots",
    )
    assert shapes("plots").areas == pytest.approx([10_000, 5_000], rel=0.002)


def test_corners_side_by_side_in_a_grid_are_asked_about(bring, shapes):
    lines = (
        "plot,x1,y1,x2,y2,x3,y3,x4,y4",
        "A," + ",".join(f"{EAST + x},{NORTH + y}" for x, y in SQUARE),
    )
    assert bring(*lines, name="plots").data["needs"] == "crs"
    bring(*lines, name="plots", crs="EPSG:32749")
    assert shapes("plots").areas == pytest.approx([10_000], rel=0.002)


@pytest.mark.parametrize(
    ("more", "cell", "options"),
    [(",radius_m", ",15", {}), (",Radio (cm)", ",1500", {}), ("", "", {"radius": 15})],
)
def test_a_centre_and_a_radius_make_a_plot_of_the_true_area(bring, shapes, more, cell, options):
    bring(f"plot,lat,lon{more}", f"A,{in_degrees(0, 0)}{cell}", name="plots", **options)
    assert shapes("plots").areas == pytest.approx([math.pi * 15**2], rel=1e-4)
    assert shapes("plots").geometries()[0].centroid.coords[0] == pytest.approx(HERE, abs=1e-6)


def metres_from_here(shapes):
    return shapes.to("EPSG:32749").xy - (EAST, NORTH)


def test_taped_positions_follow_a_plot_that_is_turned(bring, shapes):
    corners = [f"A,{x},{y},{in_degrees(0.8 * x - 0.6 * y, 0.6 * x + 0.8 * y)}" for x, y in SQUARE]
    bring("plot,x_local,y_local,lat,lon", *corners, name="corners")
    step = bring("tag,plot,x,y,dbh_cm", "T1,A,50,0,12", "T2,A,10,20,14", "T3,A,130,5,9")
    assert metres_from_here(shapes())[:2] == pytest.approx(np.array([[40, 30], [-4, 22]]), abs=0.05)
    assert "outside the plot that they name, by up to 30 m: row 4" in warnings(step)


def outline(east):
    ring = shapely.Polygon([(EAST + east + x, NORTH + y) for x, y in SQUARE])
    return f'"{ring.wkt}"'


def test_taped_positions_start_at_each_outlines_south_west_corner(bring, shapes):
    bring("plot,wkt", f"A,{outline(0)}", f"B,{outline(300)}", name="plots", crs="EPSG:32749")
    bring("tag,plot,x,y", "T1,A,10,20", "T2,B,30,40")
    assert metres_from_here(shapes()) == pytest.approx(np.array([[10, 20], [330, 40]]), abs=0.05)


def test_last_years_trees_are_not_taken_for_corners(bring, shapes):
    bring("plot,wkt", f"A,{outline(0)}", f"B,{outline(300)}", name="plots", crs="EPSG:32749")
    lines = "tag,plot,x,y,dbh_cm", "T1,A,10,20,9", "T2,A,50,5,9", "T3,A,70,80,9", "T4,B,30,40,9"
    bring(*lines, name="before")
    bring(*lines)
    assert shapes().placed.all()


def test_taped_positions_join_a_layer_that_was_taped(bring, shapes):
    bring("plot,wkt", f"A,{outline(0)}", f"B,{outline(300)}", name="plots", crs="EPSG:32749")
    bring("tag,plot,x,y", "T1,A,10,20", "T2,B,30,40")
    bring("tag,plot,x,y", "T3,B,5,6", append=True)
    assert metres_from_here(shapes())[2] == pytest.approx([305, 6], abs=0.05)


def test_taped_positions_with_no_plots_stay_off_the_map(bring, shapes):
    step = bring("tag,plot,xRel,yRel", "T1,A,10,20", "T2,A,30,40")
    assert shapes() is None and "corners are not known" in " ".join(step.change.notes)


@pytest.mark.parametrize("plots_first", [True, False])
def test_a_link_is_found_whatever_its_leading_zeros(bring, empty, plots_first):
    files = [
        ("quadrats", "quadrat,slope", "104,3", "105,8", "206,1"),
        ("stems", "tag,quadrat,dbh_cm", "S1,0104,10", "S2,0104,12", "S3,0206,9"),
    ]
    for name, *lines in files if plots_first else reversed(files):
        bring(*lines, name=name)
    link = empty.project.snapshot.table("stems").layer.column("quadrat").link
    assert (link.layer, link.column) == ("quadrats", "quadrat")
    assert column(empty, "stems", "quadrat")[0] == "0104"


def test_small_numbers_that_agree_by_chance_are_no_link(bring, empty):
    bring("plot,slope", "1,3", "2,8", "3,1", name="plots")
    bring("tag,crown_class", "T1,1", "T2,2", "T3,3")
    assert not empty.project.snapshot.table("trees").layer.column("crown_class").link


@pytest.mark.parametrize(("count", "kind"), [(5, "polygon"), (3, "line")])
def test_a_forms_geoshape_and_geotrace(bring, shapes, count, kind):
    walked = ";".join(f"{in_degrees(*xy).replace(',', ' ')} 0.0 0.0" for xy in (SQUARE * 2)[:count])
    bring("field,boundary", f'A,"{walked}"', name="fields")
    found = shapes("fields")
    size = found.areas / 10_000 if kind == "polygon" else found.lengths / 200
    assert found.kind == kind and size == pytest.approx([1], rel=0.002)


def test_a_kobo_repeat_group_becomes_a_linked_layer(empty, shapes, tmp_path):
    pages = {
        "Plot survey": [
            ["plot", "gps", "_id", "_index"],
            ["A", "-7.6875 110.3525 120 4", 9001, 1],
            ["B", "-7.6885 110.3535 121 5", 9002, 2],
        ],
        "trees": [
            ["dbh_cm", "_index", "_parent_table_name", "_parent_index", "_submission__id"],
            *([10 + at, at, "Plot survey", 1 + at // 3, 9001 + at // 3] for at in (1, 2, 3)),
        ],
    }
    with xlsxwriter.Workbook(tmp_path / "form.xlsx") as book:
        for name, rows in pages.items():
            page = book.add_worksheet(name)
            for at, row in enumerate(rows):
                page.write_row(at, 0, row)
    empty.import_file(tmp_path / "form.xlsx")
    link = empty.project.snapshot.table("trees").layer.column("_parent_index").link
    assert (link.layer, link.column) == ("Plot survey", "_index") and is_here(shapes("Plot survey"))


def test_an_odk_repeat_group_becomes_a_linked_layer(empty, shapes, tmp_path):
    with zipfile.ZipFile(tmp_path / "survey.zip", "w") as export:
        export.writestr(
            "survey.csv",
            "plot,gps-Latitude,gps-Longitude,gps-Accuracy,KEY\nA,-7.6875,110.3525,4,uuid:a1\nB,-7.6885,110.3535,5,uuid:b2\n",
        )
        export.writestr(
            "survey-trees.csv",
            "dbh_cm,PARENT_KEY,KEY\n10,uuid:a1,uuid:a1/trees[1]\n12,uuid:b2,uuid:b2/trees[1]\n",
        )
    empty.import_file(tmp_path / "survey.zip")
    link = empty.project.snapshot.table("survey-trees").layer.column("PARENT_KEY").link
    assert (link.layer, link.column) == ("survey", "KEY") and is_here(shapes("survey"))
