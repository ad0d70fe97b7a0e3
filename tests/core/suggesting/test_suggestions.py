from fieldhand.core.query.query import Query
from fieldhand.core.suggesting.features import card_for
from fieldhand.core.suggesting.follow_on import follow_on
from fieldhand.core.suggesting.starting import starters
from support import TODAY, imported


def offered(snapshot):
    """Every first question, with the selection that it was offered for."""
    yield from ((one, {}) for one in starters(snapshot))
    for table in (table for table in snapshot.tables.values() if table.shapes):
        for selection in ({table.name: table.fids[:1]}, {table.name: table.fids[:3]}):
            yield from ((one, selection) for one in card_for(snapshot, selection).suggestions)


def answers_all_that_it_offers(assistant):
    snapshot, asked = assistant.project.snapshot, 0
    for first, selection in offered(snapshot):
        answer = assistant.ask(first.text, query=first.query, selection=selection)
        assert answer.status == "answered", (first.text, answer.text)
        for step in follow_on(snapshot, answer, selection, TODAY).steps:
            onward = assistant.ask(step.text, query=step.query, selection=selection)
            assert onward.status == "answered", (first.text, step.text, onward.text)
            follow_on(snapshot, onward, selection, TODAY)
            asked += 1
    return asked


def test_every_question_offered_on_the_farm_is_answered(farm):
    assert answers_all_that_it_offers(farm) > 30


def test_so_it_is_for_a_layer_with_no_ids_or_known_columns(empty, tmp_path):
    rows = "".join(f"{8.1 + n / 1e3},{48.2 + n % 3 / 1e3},{'ab'[n % 2]},{n}.5\n" for n in range(12))
    (tmp_path / "traps.csv").write_text(f"lon,lat,lure,catch\n{rows}")
    imported(empty, tmp_path / "traps.csv")
    assert answers_all_that_it_offers(empty) > 3


def test_a_pin_keeps_words_only_if_they_stand_alone(farm):
    pins = [
        follow_on(farm.project.snapshot, farm.ask(q), {}, TODAY).pin
        for q in ("feed yesterday", "and pond B?")
    ]
    assert (pins[0].text, pins[0].query) == ("feed yesterday", None)
    assert isinstance(pins[1].query, Query)
