"""A model's Python, in the sandbox."""

import os
import statistics
import threading
from pathlib import Path

import pytest

from fieldhand.core.errors import FieldhandError, StoppedError
from fieldhand.core.suggesting.follow_on import follow_on
from fieldhand.core.tools import sandbox
from fieldhand.core.tools.calls import StepEnded
from fieldhand.core.tools.context import Cancel
from model_server import PATIENCE, call
from support import TODAY, column

EACH_TREE = """
tags = [row["tag"] for row in query("trees", show=["tag"])][:40]
sizes = [query("trees", where=[[{"column": "tag", "values": [t]}]])[0]["dbh_cm"] for t in tags]
import statistics
statistics.pstdev(sizes)
"""


def ran(rig, program, said="Done.", question="Work it out"):
    return rig.ask(question, call("analyse", program=program), said)


def test_forty_calls_cost_one_result_and_all_pass_the_executor(rig):
    spread = statistics.pstdev(column(rig.assistant, "trees", "dbh_cm")[:40])
    before = len(rig.assistant.project.audit_log())
    got = ran(rig, EACH_TREE, f"The spread is {spread:.1f}.")
    (step,) = got.steps
    assert got.report()["value"] == pytest.approx(spread) and not got.unsupported
    assert len(rig.requests[-1].results) == 1 and "T040" not in rig.requests[-1].text
    nested = [
        one for one in rig.events if isinstance(one, StepEnded) and one.parent == step.call.id
    ]
    assert len(nested) == 41 and len(rig.assistant.project.audit_log()) == before + 42
    assert "nobody has checked it" in got.results[0].cautions[0]


def test_a_result_can_be_a_table_a_chart_and_a_highlight(rig):
    got = ran(
        rig,
        """
rows = [r for r in query(layer="trees") if r["height_m"]]
slender = sorted(rows, key=lambda r: -r["height_m"] / r["dbh_cm"])[:3]
highlight("trees", [r["tag"] for r in slender])
chart([{"tag": r["tag"], "ratio": r["height_m"] / r["dbh_cm"]} for r in slender])
""",
    )
    snapshot, (result,) = rig.assistant.project.snapshot, got.results
    trees = snapshot.table("trees")
    cells = zip(
        *(trees.values[name].cells() for name in ("tag", "height_m", "dbh_cm")), strict=True
    )
    wanted = sorted(([t, h / d] for t, h, d in cells if h), key=lambda row: -row[1])[:3]
    assert result.rows() == wanted
    lit = map(trees.row_name, trees.rows_of(result.highlight["trees"]))
    assert set(lit) == {tag for tag, _ in wanted}
    (reopened,) = rig.assistant.reopen_conversation(rig.assistant.conversation.id)
    for answer in (got, reopened):
        assert follow_on(snapshot, answer, {}, TODAY).chart.kind == "bars"


def test_dated_rows_are_charted_over_time(rig):
    got = ran(
        rig,
        "chart([{'day': r['date'], 'pond': r['pond'], 'h': r['ph']} for r in query('readings')])",
    )
    chart = follow_on(rig.assistant.project.snapshot, got, {}, TODAY).chart
    assert (chart.kind, len(chart.series)) == ("lines", 3)


@pytest.mark.parametrize(
    "program", ["4321", "query('ponds')\n4321", "query('ponds')\n'4321 trees'"]
)
def test_a_figure_typed_into_a_program_is_no_evidence(rig, program):
    assert "4321" in ran(rig, program, "There are 4321 trees.").unsupported[0]


def test_a_quotation_typed_into_a_program_is_no_evidence(rig):
    rule = "double the ration in rain"
    assert ran(rig, f"query('ponds')\n'{rule}'", f"It gave “{rule}”.").unsupported == (rule,)


def test_today_is_the_askers_day(rig):
    got = ran(rig, "import datetime\n[datetime.date.today(), datetime.datetime.now().date()]")
    assert got.results[0].rows() == [[TODAY.isoformat()]] * 2


def test_highlights_add_up_and_a_program_may_end_with_one(rig):
    (result,) = ran(rig, "highlight('ponds', 'C')\nhighlight('ponds', query('ponds')[:1])").results
    ponds = rig.assistant.project.snapshot.table("ponds")
    assert list(map(ponds.row_name, ponds.rows_of(result.highlight["ponds"]))) == ["A", "C"]
    assert [row[0] for row in result.rows()] == ["A"]


def test_a_dicts_keys_are_kept_beside_a_column_called_name(rig):
    (result,) = ran(rig, "{'A': {'name': 'Top', 'kg': calculate('2^3')}}").results
    assert result.rows() == [["A", "Top", 8]]


def test_a_program_that_leaves_out_part_of_the_question_is_sent_back(rig):
    assert ran(rig, "len(query('trees'))", "60.", "How many teak?").status == "declined"
    counted = "sum(row['species'] == 'Teak' for row in query('trees'))"
    assert ran(rig, counted, "14.", "How many teak?").status == "answered"


@pytest.mark.parametrize(
    ("program", "why"),
    [
        ("import os", "Line 1: os cannot be imported"),
        ("import math, socket", "socket cannot be imported"),
        ("from pathlib import Path", "pathlib cannot be imported"),
        ("from . import x", "cannot be imported"),
        ("open('farm.gpkg').read()", "open cannot be used"),
        ("eval('1')", "eval cannot be used"),
        ("def (", "not valid Python"),
        ("1\n" * 4000, "at most 6,000 characters"),
        ("x = 1\n1 / 0", "Line 2: ZeroDivisionError"),
        ("delete_records(layer='trees')", "NameError"),
        ("query('trees', role='editor')", "cannot be an argument"),
        ("query('trees', colour='red')", "There is no argument “colour”"),
        ("highlight('readings', [1])", "not a layer on the map"),
        ("highlight('ponds', [{'kg': 1}])", "a list of each row's pond"),
        ("for _ in range(600): describe()", "at most 500 calls"),
        ("x = []\nwhile True: x.append('a' * 10**6)", "256 MB of memory"),
        ("'a' * 10**11", "256 MB of memory"),
        ("while True: print('a' * 1000)", "print 20,000 characters"),
        ("while True: pass", "seconds of computing"),
        ("def f(): return f()\nf()", "RecursionError"),
        ("list(range(50000))", "at most 20,000 rows"),
        ("10 ** 5000", "no finite number"),
        ("[{'a': [1]}]", "cannot hold a list"),
        ("x = 1", "gave nothing"),
    ],
    ids=lambda text: text[:30],
)
def test_a_bad_program_costs_one_step_that_says_why(rig, monkeypatch, program, why):
    monkeypatch.setattr(sandbox, "COMPUTING_SECONDS", 0.2 if "computing" in why else 60)
    (step,) = ran(rig, program).steps
    assert step.status == "error" and why in step.message
    assert not rig.proposals and rig.rows("trees") == 60


@pytest.mark.parametrize(
    "program",
    [
        "open(FILE).read()",
        "open(FILE, 'w').write('lost')",
        "open(FILE + '.new', 'w').write('new')",
        "from pathlib import Path\nPath(FILE).read_text()",
        "from pathlib import Path\nPath(FILE).unlink()",
        "import os\nos.listdir(FILE + '/..')",
        "import os\nos.environ['HOME']",
        "import socket",
        "import subprocess",
        "import time\ntime.sleep(60)",
    ],
)
def test_the_sandbox_holds_even_without_the_check(tmp_path, program):
    (file := tmp_path / "records.txt").write_text("kept")
    with pytest.raises(FieldhandError, match=r"Permission|not supported|No module|sleep limit"):
        sandbox.run(f"FILE = {str(file)!r}\n{program}", {}, Cancel(), PATIENCE)
    assert [one.read_text() for one in tmp_path.iterdir()] == ["kept"]


def workers():
    lists = Path("/proc/self/task").glob("*/children")
    children = (Path("/proc", child) for one in lists for child in one.read_text().split())
    return [one for one in children if (one / "comm").read_text().startswith("monty")]


@pytest.mark.skipif(os.name != "posix" or not Path("/proc").is_dir(), reason="it looks in /proc")
def test_it_runs_in_another_process_which_stop_kills(monkeypatch):
    monkeypatch.setattr(sandbox, "COMPUTING_SECONDS", 600)
    cancel, seen = Cancel(), []

    def begin():
        seen.extend(workers())
        threading.Thread(target=cancel.set).start()

    def work():
        return sandbox.run("begin()\nwhile True: pass", {"begin": begin}, cancel, 600)

    with pytest.raises(StoppedError):
        Cancel().run(work, "asking", PATIENCE)
    assert len(seen) == 1 and not seen[0].exists()
