from datetime import timedelta

import pytest

from fieldhand.core.agent.showing import highlight_of
from support import TODAY, imported, outside_data

UTM = {"crs": "EPSG:32749"}
SIZES = {f"T{n}": 10 + 3 * n for n in range(1, 25)}


def found(assistant):
    """Each check that found something, with the records that it names."""
    report = assistant.daily_round().round.report()
    named = {}
    for one in (*report["overdue"], *report["faults"]):
        named.setdefault(one["check"], []).extend(row[0] for row in one["table"]["rows"])
    return named


def day(ago):
    return TODAY - timedelta(days=ago)


def trees(*more):
    rows = (f"{tag},teak,{dbh},{500000 + dbh * 3},9200000" for tag, dbh in SIZES.items())
    return "tag,species,dbh_cm,easting,northing", *rows, *more


def test_a_tag_on_two_trees_is_named_and_lit(empty, add):
    add("trees", *trees("T3,meranti,40,500400,9200050"), **UTM)
    answer = empty.ask("check the trees for errors")
    assert answer.text == "1 duplicate tag in trees: Tag T3."
    assert highlight_of(answer)["trees"].tolist() == [3, 25]
    assert "Rule: two rows have the same tag." in answer.report()["basis"]


def test_unnumbered_stems_at_one_spot_are_one_tree(empty, add):
    add("trees", *trees("T3,teak,7,500057,9200000"), **UTM)
    assert found(empty) == {}


def test_numbered_stems_share_a_tag_but_not_a_number(empty, add):
    stems = [f"{tag},{stem},{dbh / stem}" for tag, dbh in SIZES.items() for stem in (1, 2)]
    add("stand", "tag,stem,dbh_cm", *stems, "T5,2,9")
    assert found(empty) == {"duplicates": ["Tag T5, stem 2"] * 2}


def test_twins_are_told_apart_by_their_ids_or_else_by_row(empty, add):
    def told():
        return empty.ask("any duplicate tags?").results[0].columns[1].values.cells()[0]

    add("trees", *trees("T3,meranti,40,500400,9200050"), **UTM)
    assert told() == "row 3 has the same tag as row 25"
    empty.call("undo", {})
    stems = [f"S{n},{n // 2},{n % 2 + 1},{9 + n}" for n in range(60)]
    add("stems", "stemID,treeID,StemTag,dbh_cm", *stems, "S99,4,1,30")
    assert told() == "stem S8 has the same treeID as stem S99"


def test_numbers_may_start_again_in_each_plot(empty, add):
    rows = [f"{plot},{n},{9 + n}" for plot in "ABC" for n in range(1, 9)]
    add("cruise", "plot,tree_no,dbh_cm", *rows, "B,4,30")
    assert found(empty) == {"duplicates": ["Tree no 4, plot B"] * 2}


def test_a_mother_may_have_many_calves(empty, add):
    add("cattle", "ear_tag,dam_tag", *(f"C{n},D{min(n, 18)}" for n in range(20)))
    assert found(empty) == {}


def census(tag, is_later):
    """T2 shrinks, T4 lives again, T6 loses a hair's breadth and T8 dies and loses its bark."""
    gain = {"T2": -3, "T6": -0.2, "T8": -4}.get(tag, 1.5) * is_later
    is_dead = tag == ("T8" if is_later else "T4")
    return f"{SIZES[tag] + gain},{'dead' if is_dead else 'alive'}"


def in_one_log(add):
    rows = [f"{t},{2020 + 5 * n}-03-01,{census(t, n)}" for n in (1, 0) for t in SIZES]
    add("stems", "tag,date,dbh_cm,status", *rows)


def by_census_number(add):
    rows = [f"{t},{n + 1},{census(t, n)}" for n in (1, 0) for t in SIZES]
    add("stems", "tag,census,dbh_cm,status", *rows)


def in_two_layers(add):
    for n in (1, 0):
        add(f"wood_{2020 + 5 * n}", "tag,dbh_cm,status", *(f"{t},{census(t, n)}" for t in SIZES))


def in_paired_columns(add):
    rows = (f"{t},{census(t, 0)},{census(t, 1)}" for t in SIZES)
    add("stems", "tag,dbh_2020_cm,status_2020,dbh_2025_cm,status_2025", *rows)


def in_numbered_columns(add):
    add(
        "stems",
        "tag,dbh1,status1,dbh2,status2",
        *(f"{t},{census(t, 0)},{census(t, 1)}" for t in SIZES),
    )


@pytest.mark.parametrize(
    "lay_out", [in_one_log, by_census_number, in_two_layers, in_paired_columns, in_numbered_columns]
)
def test_censuses_are_compared_however_they_are_kept(empty, add, lay_out):
    lay_out(add)
    assert found(empty) == {"shrinking": ["Tag T2"], "revived": ["Tag T4"]}


def test_censuses_in_different_units_are_compared(empty, add):
    add("census_1", "tag,dbh_mm", *(f"{tag},{dbh * 10}" for tag, dbh in SIZES.items()))
    add(
        "census_2", "tag,dbh_cm", *(f"{t},{d + (-2 if t == 'T9' else 1)}" for t, d in SIZES.items())
    )
    assert found(empty) == {"shrinking": ["Tag T9"]}


def test_two_plots_that_both_number_from_one_are_not_two_censuses(empty, add):
    add("north_2020", "tag,dbh_cm", *(f"{tag},{dbh}" for tag, dbh in SIZES.items()))
    add("south_2025", "tag,dbh_cm", *(f"{tag},{99 - dbh}" for tag, dbh in SIZES.items()))
    assert found(empty) == {}


def test_two_ways_across_a_stem_are_not_two_censuses(empty, add):
    add(
        "stems", "tag,dbh1,dbh2", *(f"{t},{d},{d + (3 if d % 2 else -3)}" for t, d in SIZES.items())
    )
    assert found(empty) == {}


def test_a_visit_is_overdue_by_its_own_rhythm(empty, add):
    visits = {"H1": (1, 1), "H2": (1, 4), "H3": (7, 6), "H4": (7, 12), "H5": (1, 9)}
    add("hives", "hive,status", *(f"{h},{'sold' if h == 'H5' else 'active'}" for h in visits))
    rows = [
        f"{day(last + n * gap)},{h},{n}"
        for h, (gap, last) in visits.items()
        for n in range(20 // gap + 4)
    ]
    add("checks", "date,hive,frames", *rows, links={"hive": "hives.hive"})
    assert found(empty) == {"overdue": ["Hive H4", "Hive H2"]}


def test_what_happens_now_and_then_is_never_overdue(empty, add):
    rows = [f"{day(ago)},{pen},5" for pen in "AB" for ago in (90, 92, 110, 111, 160, 168)]
    add("dosing", "date,pen,dose", *rows)
    assert found(empty) == {}


def test_a_stuck_probe_is_told_from_a_coarse_kit(empty, add):
    rows = [
        f"{day(n)},{tank},{5.1 if tank == 'B' and n < 9 else 5 + n * 7 % 13 / 10}"
        f",{7 + n // 10 % 2 / 2}"
        for tank in "ABC"
        for n in range(30)
    ]
    add("water", "date,tank,do_mg_l,ph", *rows)
    [stuck, _] = empty.ask("any stuck probes?").results
    assert stuck.rows() == [
        ["Tank B", "oxygen stayed at 5.1 mg/L for 9 readings, from 22 June 2026 to 30 June 2026"]
    ]


def test_impossible_values_and_repeated_entries(empty, add):
    rows = [f"{day(n)},A,{ {3: 72, 5: 0}.get(n, 7 + n / 100) }" for n in range(30)]
    add("water", "date,pond,ph", *rows, rows[9], *(f"{day(n)},B,{7 + n / 50}" for n in range(30)))
    assert found(empty) == {
        "duplicates": ["A, 2026-06-21"],
        "impossible": ["Pond A, 27 June 2026", "Pond A, 25 June 2026"],
    }


def test_a_check_that_cannot_be_made_is_not_passed(farm):
    answer = farm.ask("any shrinking stems?")
    assert (answer.status, "two censuses" in answer.text) == ("declined", True)


def test_a_project_that_records_faults_is_asked_about_those(empty, add):
    add("faults", "pump,hours", "P1,3", "P2,5")
    assert [step.call.tool for step in empty.ask("list the faults").steps] == ["query"]


def test_two_real_censuses(empty):
    codes = {"status": {"A": "alive", "D": "dead", "G": "gone"}}
    for name in ("scbi_stem2_2013_sw4ha.csv", "scbi_stem3_2018_sw4ha.csv"):
        imported(empty, outside_data(f"data/scbi/{name}"), units={"dbh": "mm"}, codes=codes)
    named = found(empty)
    assert (len(named["shrinking"]), set(named["duplicates"])) == (31, {"treeID 3998, StemTag 1"})
    assert len(named["revived"]) == 7  # Gone by one status, and "stem dead" by the other.


def test_a_real_probe_that_died(empty):
    imported(empty, outside_data("data/ponds-india-fwi/ac7bb683.csv"))
    [stuck, _] = empty.ask("any flat-lined probes").results
    assert "pH stayed at 0 for 495 readings" in stuck.headline


def test_a_night_without_oxygen_is_not_blamed_on_the_probe(empty, add):
    rows = [
        f"{day(0)} {n // 4:02}:{n % 4 * 15:02},{pond},{low if n < 30 else 3 + n * 7 % 31 / 10}"
        for pond, low in (("A", 0.2), ("B", 4.4))
        for n in range(96)
    ]
    add("logger", "time,pond,do_mg_l", *rows)
    assert found(empty) == {"flat": ["Pond B"]}


@pytest.mark.parametrize(
    ("layer", "when", "faults"),
    [("cattle", "arrived", {"duplicates": ["Ear tag C3"] * 2}), ("weighings", "weighed_on", {})],
)
def test_a_tag_may_come_twice_in_a_log_but_not_in_a_register(empty, add, layer, when, faults):
    rows = [f"C{n},{'AB'[n % 2]},{day(n * n % 97)},{300 + n}" for n in range(30)]
    add(layer, f"ear_tag,pen,{when},weight_kg", *rows, f"C3,A,{day(200)},280")
    assert found(empty) == faults
