"""Fieldhand's side, with no window: asking.py trees|edits|readings PROJECT"""

import json
import statistics
import sys
from functools import partial

from work import EDITED_DBH, EDITED_TREES, READINGS_QUESTION, TREES_QUESTION, timed

from fieldhand.core.assistant import Assistant

_ASKINGS = 7


def _answer(assistant: Assistant, question: str) -> dict[str, float]:
    assistant.new_conversation()
    report = assistant.ask(question).report()
    if report["status"] != "answered":
        sys.exit(report["text"])
    return {row[0]: row[1] for row in report["table"]["rows"]}


def _edit_and_ask(assistant: Assistant, fid: int) -> dict[str, float]:
    entry = {"fid": fid, "values": {"dbh_cm": str(EDITED_DBH)}}
    step = assistant.call("edit_records", {"layer": "trees", "entries": [entry]})
    if step.status != "changed":
        sys.exit(step.message)
    return _answer(assistant, TREES_QUESTION)


def measure(work: str, project: str) -> dict[str, object]:
    question = READINGS_QUESTION if work == "readings" else TREES_QUESTION
    opening, assistant = timed(lambda: Assistant.open(project, approver=lambda _: "approved"))
    with assistant:
        ask = partial(_answer, assistant, question)
        first, answer = timed(ask)
        found = {
            "reopen": opening + first,
            "answer": answer,
            "ask": statistics.median(timed(ask)[0] for _ in range(_ASKINGS)),
        }
        if work == "edits":
            fids = assistant.project.snapshot.table("trees").fids[:EDITED_TREES].tolist()
            edits = [timed(partial(_edit_and_ask, assistant, fid)) for fid in fids]
            found["first_edit"], found["edited"] = edits[0][0], edits[-1][1]
            found["edit"] = statistics.median(seconds for seconds, _ in edits)
    return found


if __name__ == "__main__":
    print(json.dumps(measure(*sys.argv[1:])))
