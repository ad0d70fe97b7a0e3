"""Whatever a file holds, it is read or plainly refused."""

import math
from datetime import datetime, time

from hypothesis import given, settings
from hypothesis import strategies as st

from fieldhand.core.errors import FieldhandError
from fieldhand.core.importing import degrees, figures, moments
from fieldhand.core.importing.importer import prepare
from fieldhand.core.importing.options import ImportOptions

PIECES = [
    *"0179.,:;/-+ eE°'\"TZNSW²٣１½", "00", "12", "31", "2026", "9999", "0001-01-01", "2026-05-02",
    "13/05/26", " 06:30", "+07:00", "e999", "May", "pm", "cm", "Rp", "%", "7.5 110.2 0 0",
]  # fmt: skip
TEXTS = st.text(max_size=20) | st.lists(st.sampled_from(PIECES), max_size=7).map("".join)
HEADERS = ["date", "time", "pond", "tag", "ph", "dbh_cm", "count", "lat", "lon", "gps", "wkt", ""]
CELLS = TEXTS | st.sampled_from(["", "7.5", "1,200", "2026-05-02", "Total", "Pond A", "cm", "-"])
TABLES = st.integers(1, 4).flatmap(
    lambda width: st.builds(
        lambda separator, headers, rows: "\n".join(map(separator.join, [headers, *rows])),
        st.sampled_from(",;\t"),
        st.lists(st.sampled_from(HEADERS), min_size=width, max_size=width),
        st.lists(st.lists(CELLS, min_size=width, max_size=width), max_size=5),
    )
)


@settings(max_examples=300)
@given(TEXTS)
def test_the_parsers_give_a_sound_value_or_none(text):
    numbers = [*(degrees.read_angle(text) or ())[:1], *(degrees.read_pair(text) or ())]
    if figure := figures.read_figure(text):
        numbers += [figure.value("point"), figure.value("comma")]
    if (shape := degrees.read_form_shape(text)) is not None:
        numbers += shape.bounds
    assert all(map(math.isfinite, numbers))
    days = [*(moments.read_moment(text) or ()), moments.read_year_first(text)]
    days += map(moments.read_day_number, numbers)
    assert all(day is None or isinstance(day, datetime) for day in days)
    assert (clock := moments.read_clock(text)) is None or isinstance(clock, time)
    assert len(degrees.zone_systems(text, 0)) <= 2


@given(st.integers(-(10**12), 10**12), st.sampled_from([",.", ".,", " ,", "'."]))
def test_a_number_reads_back_however_it_is_grouped(cents, marks):
    text = f"{cents / 100:,.2f}".translate(str.maketrans(",.", marks))
    figure = figures.read_figure(text)
    assert figure.value("point") == figure.value("comma") == cents / 100


@given(
    st.datetimes(datetime(1950, 1, 1), datetime(2049, 12, 31)),
    st.sampled_from(["%d/%m/%Y %H:%M", "%d.%m.%y %H.%M", "%Y-%m-%d %H.%M", "%Y/%m/%dT%H:%M"]),
)
def test_a_time_reads_back_however_it_is_spelt(moment, spelling):
    read = moments.read_moment(moment.strftime(spelling))
    assert read.dmy == moment.replace(second=0, microsecond=0)


@settings(max_examples=150)
@given(st.binary(max_size=60) | TEXTS.map(str.encode) | TABLES.map(str.encode))
def test_any_csv_is_read_or_plainly_refused(empty, tmp_path, content):
    (path := tmp_path / "any.csv").write_bytes(content)
    try:
        change = prepare(empty.project, ImportOptions(path=str(path)))
    except FieldhandError as refusal:
        assert str(refusal).endswith((".", "?"))
    else:
        for new in change.new_layers:
            assert {len(values.cells()) for values in new.values.values()} == {new.rows}
