"""A register with a link and a date looks like a log, but each of its rows still stands."""

import pytest

from support import column, imported

FILES = {
    "tanks": "tank,aerators\nK-1,0\nK-2,2\nK-3,1\n",
    "lots": "lot,tank,strain,stocked_on,fish_count\n"
    "L1,K-1,red,2026-01-05,100\nL2,K-1,blue,2026-02-05,200\n"
    "L3,K-2,red,2026-03-05,400\nL4,K-2,red,2026-04-05,800\n",
    "losses": "date,tank,morts\n2026-06-01,K-1,6\n2026-06-02,K-1,6\n2026-06-01,K-2,9\n",
}


@pytest.fixture
def hatchery(empty, tmp_path):
    for name, text in FILES.items():
        (tmp_path / f"{name}.csv").write_text(text)
        imported(empty, tmp_path / f"{name}.csv")
    return empty


@pytest.mark.parametrize(
    ("question", "rows"),
    [
        ("how many fish in total", [[1500]]),
        ("fish count by strain", [["blue", 200], ["red", 1300]]),
        ("lots per tank", [["K-1", 2], ["K-2", 2], ["K-3", 0]]),
        ("how many tanks have no aerators", [[1]]),
        ("tanks with more than 10 morts in total", [["K-1", 12]]),
    ],
)
def test_answers(hatchery, question, rows):
    assert hatchery.ask(question).report()["table"]["rows"] == rows


def test_what_one_has_and_another_lacks_is_not_taken_for_what_the_first_has(hatchery):
    assert hatchery.ask("which strains are in tank K-1 but not in tank K-2").status == "declined"


def test_trees_are_listed_from_a_layer_of_another_name(empty, tmp_path):
    (tmp_path / "plots.csv").write_text("plot\nM2\nM3\n")
    (tmp_path / "palms.csv").write_text(
        "tag,plot,dbh_cm,health\nG1,M2,9,dead\nG2,M3,8,dead\nG3,M3,7,good\n"
    )
    imported(empty, tmp_path / "plots.csv")
    imported(empty, tmp_path / "palms.csv")
    assert [row[0] for row in empty.ask("list the dead trees in M3").results[0].rows()] == ["G2"]
    assert empty.ask("average dbh in M3").results[0].value == 7.5


def test_whole_numbers_of_no_known_meaning_are_not_averaged_unasked(empty, tmp_path):
    (tmp_path / "cages.csv").write_text("cage,strain,fouling\nC1,red,10\nC2,red,30\nC3,blue,5\n")
    imported(empty, tmp_path / "cages.csv")
    assert len(empty.ask("fouling by strain").choices) == 2


def test_a_name_that_says_which_rows_is_never_written_into_them(empty, tmp_path):
    customers = ["Green Market", "Harbour Deli"] * 3
    rows = (
        f"INV50{n},2026-06-0{n},{name},{n}.5,{n}9.5,{'yes' if n > 3 else 'no'}\n"
        for n, name in enumerate(customers, 1)
    )
    (file := tmp_path / "sales.csv").write_text(
        "invoice,date,customer,weight_kg,amount,paid\n" + "".join(rows)
    )
    imported(empty, file)
    empty.ask("mark all unpaid Harbour Deli invoices as paid")
    assert column(empty, "sales", "customer") == customers
    assert column(empty, "sales", "paid") == ["no", "yes", "no", "yes", "yes", "yes"]
