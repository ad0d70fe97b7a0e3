"""Each stage of the gate has a test here that fails without it."""

import json
import sqlite3
import threading
from contextlib import closing
from dataclasses import replace

import pytest

from fieldhand.core.project.journal import digest
from fieldhand.core.tools.calls import ApprovalAwaited, Call, StepEnded, StepStarted
from fieldhand.core.tools.capping import MOST_CHARACTERS
from fieldhand.core.tools.context import Run
from fieldhand.core.tools.executor import Executor
from fieldhand.core.tools.tool import tool
from fieldhand.core.tools.toolbox import FOR_BRAINS
from support import TODAY, approve, column, deny

POND_B = {"layer": "ponds", "where": [[{"column": "pond", "values": ["B"]}]]}
SET_PH = POND_B | {"values": {"ph": 6.8}}
ADD_FEED = {"layer": "feed_log", "rows": [{"date": "2026-06-30", "pond": "A", "feed_kg": 5}]}


@pytest.fixture
def sent():
    return []


@pytest.fixture
def execute(farm, sent):
    released = threading.Event()

    @tool("Waiting", seconds=0.01)
    def hang(run: Run):
        """Does not finish until the test has."""
        released.wait(10)
        return {}

    @tool("Sending", "outside")
    def send(run: Run, text: str):
        """Has an effect outside the project."""
        sent.append(text)
        if text == "crash":
            raise ConnectionResetError
        return {"answer": "Sent"}

    @tool("Sending", "outside", seconds=0.01)
    def send_slowly(run: Run):
        """Has an effect, but is never heard from."""
        released.wait(10)
        return {}

    @tool("Echoing")
    def echo(run: Run, text: str = "", role: str = "", key: str = "", person: str = ""):
        """Would take the reserved names, were it given them."""
        return {"answer": text}

    executor = Executor([*FOR_BRAINS, hang, send, send_slowly, echo])

    def execute(name, arguments, key=None, id="call_0", **context):
        run = replace(Run(farm.project, today=TODAY, approver=approve), **context)
        return executor.execute(Call(name, arguments, id), run, key)

    yield execute
    released.set()


def ph_of_b(farm):
    return column(farm, "ponds", "ph")[1]


def never_asked(proposal):
    pytest.fail("Approval was asked for")


@pytest.mark.parametrize("name", ["role", "key", "person"])
def test_reserved_names_are_refused_even_if_the_tool_takes_them(execute, name):
    assert execute("echo", {name: "editor"}).status == "refused"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"layer": "trees", "limt": 3}, "limit"),
        ({"layer": "trees", "limit": 0}, "limit"),
        ({}, "layer"),
        ({"layer": "trees", "where": [[{"column": "dbh_cm", "op": "~", "values": [1]}]]}, "op"),
        ({"layer": "trees", "measures": [{"stat": "mean"}]}, "needs a column"),
    ],
)
def test_the_whole_schema_is_checked(execute, arguments, cause):
    step = execute("query", arguments)
    assert step.status == "error" and cause in step.message


def test_a_viewer_can_ask_but_not_propose(execute, farm):
    assert execute("query", POND_B, role="viewer").status == "ok"
    assert execute("update_records", SET_PH, role="viewer").status == "refused"
    assert execute("send", {"text": "hi"}, role="viewer").status == "refused"
    assert ph_of_b(farm) == 6.2


def test_a_settled_key_is_replayed_without_asking_or_writing(execute, farm):
    first = execute("add_records", ADD_FEED, "k")
    again = execute("add_records", ADD_FEED, "k", approver=never_asked)
    assert (again.status, again.replayed, again.data) == ("changed", True, first.data)
    assert len(column(farm, "feed_log", "pond")) == 181


def test_a_key_with_another_payload_is_refused(execute, farm):
    execute("add_records", ADD_FEED, "k")
    assert execute("update_records", SET_PH, "k").status == "refused"
    assert ph_of_b(farm) == 6.2


def test_a_denied_key_may_be_tried_again(execute):
    execute("update_records", SET_PH, "k", approver=deny)
    assert execute("update_records", SET_PH, "k").status == "changed"


def test_two_writes_may_share_a_models_call_id(execute):
    steps = [execute("add_records", ADD_FEED), execute("update_records", SET_PH)]
    assert [step.status for step in steps] == ["changed", "changed"]


def test_a_tool_that_overruns_is_given_up(execute):
    step = execute("hang", {})
    assert step.status == "error" and "longer than" in step.message


def test_a_long_table_is_capped_with_advice(execute):
    step = execute("query", {"layer": "readings"})
    assert len(step.data["rows"]) < step.result.row_count == 180
    assert "slice" in step.data["cut"]


@pytest.mark.parametrize("call", [("echo", {"text": "x" * 9999}), ("query", {"layer": "x" * 9999})])
def test_any_long_output_is_capped_but_still_has_a_message(execute, call):
    step = execute(*call)
    assert len(json.dumps(step.data)) <= MOST_CHARACTERS and "xxx" in step.message


def test_what_was_approved_is_what_is_written(execute, farm):
    shown = []
    execute("update_records", SET_PH, approver=lambda one: shown.append(one) or "approved")
    (row,) = shown[0].change.edits[0].rows
    assert (row.old.cells["ph"], row.new.cells["ph"]) == (6.2, 6.8)
    assert farm.project.rows("ponds", [row.fid]) == {row.fid: row.new}


@pytest.mark.parametrize(
    ("approver", "status"),
    [(deny, "denied"), (None, "needs_approval"), (lambda proposal: "aborted", "stopped")],
)
def test_without_a_yes_nothing_is_written(execute, farm, approver, status):
    history = farm.project.history()
    assert execute("update_records", SET_PH, approver=approver).status == status
    assert (ph_of_b(farm), farm.project.history()) == (6.2, history)


def test_rows_that_changed_after_the_preview_are_shown_afresh(execute, farm):
    shown = []

    def edit_meanwhile(proposal):
        shown.append(proposal.change)
        with closing(sqlite3.connect(farm.project.path)) as other, other:
            other.execute("UPDATE ponds SET count = 1 WHERE pond = 'B'")
        return "approved" if len(shown) == 1 else "denied"

    assert execute("update_records", SET_PH, approver=edit_meanwhile).status == "denied"
    assert shown[1].edits[0].rows[0].old.cells["count"] == 1
    assert "nothing was saved" in shown[1].notes[0]
    farm.project.refresh()
    assert (ph_of_b(farm), column(farm, "ponds", "count")[1]) == (6.2, 1)


def test_rows_that_keep_changing_are_never_overwritten(execute, farm):
    def edit_meanwhile(proposal):
        with closing(sqlite3.connect(farm.project.path)) as other, other:
            other.execute("UPDATE ponds SET count = count + 1 WHERE pond = 'B'")
        return "approved"

    assert "changed after" in execute("update_records", SET_PH, approver=edit_meanwhile).message
    farm.project.refresh()
    assert ph_of_b(farm) == 6.2


@pytest.mark.parametrize("approver", [deny, None])
def test_an_outside_tool_does_not_run_before_approval(execute, sent, approver):
    execute("send", {"text": "hi"}, approver=approver)
    assert sent == []


def test_an_outside_tool_runs_once_for_a_key(execute, sent):
    steps = [execute("send", {"text": "hi"}, "k") for _ in range(2)]
    assert [step.status for step in steps] == ["ok", "ok"] and sent == ["hi"]


@pytest.mark.parametrize("call", [("send_slowly", {}), ("send", {"text": "crash"})])
def test_an_unknown_outcome_is_never_retried(execute, call):
    first, again = execute(*call, "k"), execute(*call, "k", approver=never_asked)
    assert (first.status, again.status, again.replayed) == (*["outcome_unknown"] * 2, True)


def test_the_audit_log_holds_the_outcome_and_digests(execute, farm):
    step = execute("update_records", SET_PH, "k", approver=deny, person="tester")
    entry = farm.project.audit_log()[-1]
    assert (entry.tool, entry.status, entry.key) == ("update_records", "denied", "k")
    assert (entry.person, entry.role) == ("tester", "editor")
    assert (entry.arguments_digest, entry.result_digest) == (digest(SET_PH), digest(step.data))


@pytest.mark.parametrize(
    ("name", "arguments", "nearest"),
    [
        ("quary", {}, "query"),
        ("query", {"layer": "tres"}, "trees"),
        ("query", {"layer": "trees", "show": ["dbh"]}, "dbh_cm"),
        ("query", {"layer": "trees", "where": [{"column": "tag", "values": "T0059"}]}, "T059"),
    ],
)
def test_an_unknown_name_lists_the_nearest(execute, name, arguments, nearest):
    step = execute(name, arguments)
    assert step.status == "error" and nearest in step.message


def test_events_tell_of_a_write_in_order(execute):
    events = []
    execute("update_records", SET_PH, emit=events.append)
    assert list(map(type, events)) == [StepStarted, ApprovalAwaited, StepEnded]


def test_schemas_have_no_references_and_carry_the_docstring():
    schemas = {one.name: one.schema() for one in FOR_BRAINS}
    assert "$ref" not in json.dumps(schemas)
    assert schemas["add_records"]["required"] == ["layer", "rows"]
    assert schemas["check_limits"]["properties"]["names"]["description"] == "IDs; else all"
