"""The lines of a built question. Each shows one part of a Query, and gives it back."""

from collections.abc import Sequence
from typing import Any, get_args

from ...core.query import inputs
from ...core.query.query import AVERAGE, Comparison, Op, Relation, Stat
from ...core.query.reading import OP_WORDS, STAT_WORDS
from ...core.words import units
from ...core.words.numbers import exact
from .parts import DISTANCE_CHOICE, METRES, Clause, Parts, ValueList

_HOURS = [f"{hour:02}:00" for hour in range(24)]
_COUNTS = ["1", "2", "3", "5", "10", "20", "50", "100"]
_OPS: dict[str, Sequence[Op]] = {
    "name": ("=", "!=", "contains", "not contains", "blank", "not blank"),
    "figure": (">", ">=", "<", "<=", "between", "not between", "=", "!=", "blank", "not blank"),
}

_SPREAD = ("count", "sum", "distinct")


class Where(Clause):
    def build(self, given: Parts) -> None:
        self.joint = self.drop(
            self.tr("And or or"),
            [(self.tr("where"), "and"), (self.tr("or where"), "or")],
            given.get("joint"),
        )
        self.column = self.drop(
            self.tr("Column"),
            self.columns(below=True),
            given.get("column", self.first_kind),
        )
        self.op, self.values = self.drop(self.tr("Test")), ValueList()
        self.words.add(self.values)
        self.unit = self.drop(self.tr("Unit"))
        self.share = self.tick(self.tr("as the part"), given.get("share", False))
        self._fill_tests(given)
        self.values.changed.connect(self.changed)
        self.column.activated.connect(lambda _: self._fill_tests({}))
        self.op.activated.connect(
            lambda _: self._fill_values([drop.value for drop in self.values.drops])
        )

    def _fill_tests(self, given: Parts) -> None:
        column = self.column_of(self.column)
        ops = _OPS.get(column.holds, _OPS["figure"])
        chosen = given.get("op", "=" if "column" in given else None)
        self.op.fill(
            [(OP_WORDS[op], op) for op in get_args(Op) if op == chosen and op not in ops]
            + [(OP_WORDS[op], op) for op in ops],
            chosen,
        )
        self.units_of(self.unit, column, given.get("unit"))
        self._fill_values(given.get("values", []))

    def _fill_values(self, chosen: Sequence[Any]) -> None:
        op = self.op.value
        count = (
            None
            if op in ("=", "!=")
            else {"blank": 0, "between": 2}.get(op.removeprefix("not "), 1)
        )
        column = self.column_of(self.column)
        others = [(self.tr("average"), AVERAGE), *column.yardsticks]
        is_by_size = column.holds == "figure" and op[0] in "<>"
        self.values.fill([*column.values, *others * is_by_size], chosen, count)
        self.changed.emit()

    def add_to(self, parts: Parts) -> None:
        is_figure = self.column_of(self.column).holds == "figure"
        values = [drop.number if is_figure else drop.value for drop in self.values.drops]
        condition = {
            "column": self.column.value,
            "op": self.op.value,
            "values": values,
            "unit": self.unit.value,
            "share": self.share.isChecked(),
        }
        where = parts.setdefault("where", [])
        if self.joint.value == "or" and where:
            where[-1].append(condition)
        else:
            where.append([condition])


class Whereabouts(Clause):
    def build(self, given: Parts) -> None:
        words = {
            "inside": self.tr("inside"),
            "outside": self.tr("outside"),
            "touching": self.tr("touching"),
            "not touching": self.tr("not touching"),
            "within": self.tr("within"),
            "beyond": self.tr("farther than"),
            "distance": self.tr("with the distance to"),
        }
        self.relation = self.drop(
            self.tr("Place"),
            [(words[one], one) for one in get_args(Relation)],
            given.get("relation"),
        )
        self.metres = self.drop(self.tr("Metres"), METRES, given.get("metres", "20"), editable=True)
        self._of = self.say(self.tr("m of"))
        mapped = sorted(
            (one for one in self.choices.values() if one.is_mapped),
            key=lambda one: one is self.layer,
        )
        self.target = self.drop(
            self.tr("Layer"), [(one.nouns, one.name) for one in mapped], given.get("layer")
        )
        self.column, self.values = self.drop(self.tr("Column")), ValueList()
        self.words.add(self.values)
        self.share = self.tick(self.tr("as the part"), given.get("share", False))
        self._fill_columns(given)
        self._show_metres()
        self.values.changed.connect(self.changed)
        self.relation.activated.connect(lambda _: self._show_metres())
        self.target.activated.connect(lambda _: self._fill_columns({}))
        self.column.activated.connect(lambda _: self._fill_values([]))

    def _show_metres(self) -> None:
        for part in (self.metres, self._of):
            part.setVisible(self.relation.value in ("within", "beyond"))

    def _fill_columns(self, given: Parts) -> None:
        target = self.choices[self.target.value]
        named = [
            (self.tr("with {column}").format(column=one.label), one.name)
            for one in target.columns
            if one.is_own and one.holds == "name"
        ]
        self.column.fill(
            [(self.tr("(any)"), None), *named],
            given.get("column", target.key) if given.get("values") else None,
        )
        self._fill_values(given.get("values", []))

    def _fill_values(self, chosen: Sequence[Any]) -> None:
        column = self.choices[self.target.value].column(self.column.value)
        self.values.fill(column.values if column else [], chosen, None if self.column.value else 0)
        self.changed.emit()

    def add_to(self, parts: Parts) -> None:
        is_key = self.column.value == self.choices[self.target.value].key
        parts.setdefault("places", []).append(
            {
                "relation": self.relation.value,
                "layer": self.target.value,
                "column": None if is_key else self.column.value,
                "values": [drop.value for drop in self.values.drops],
                "metres": self.metres.number
                if self.relation.value in ("within", "beyond")
                else None,
                "share": self.share.isChecked(),
            }
        )


class When(Clause):
    def build(self, given: Parts) -> None:
        dated = [(self.tr("recorded"), None)] * self.layer.has_dates + self.columns(
            "time", below=True
        )
        self.parts = {"column": self.drop(self.tr("Date column"), dated, given.get("column"))}
        days = sorted(
            {day for one in self.layer.columns if one.holds == "time" for day in one.values},
            reverse=True,
        )
        for name, text, values in (
            ("start", self.tr("from"), days), ("end", self.tr("to"), days),
            ("after", self.tr("each day from"), _HOURS), ("before", self.tr("until"), _HOURS),
        ):  # fmt: skip
            self.say(text)
            self.parts[name] = self.drop(
                text, [(self.tr("any"), None), *values], given.get(name), editable=True
            )

    def add_to(self, parts: Parts) -> None:
        parts["period"] = {name: drop.value for name, drop in self.parts.items()}


class ForEach(Clause):
    def build(self, given: Parts) -> None:
        self.say(self.tr("for each"))
        self.column = self.drop(
            self.tr("Group"), self.columns(), given.get("column", self.first_kind)
        )
        self._in_steps = self.say(self.tr("in steps of"))
        self.step, self.unit = self.drop(self.tr("Step"), editable=True), self.drop(self.tr("Unit"))
        self._fill(given)
        self.column.activated.connect(lambda _: self._fill({}))

    def _fill(self, given: Parts) -> None:
        column = self.column_of(self.column)
        self.step.fill(
            [(self.tr("each value"), None), *column.steps],
            given.get("step") if given else next(iter(column.steps), None),
        )
        self.units_of(self.unit, column, given.get("unit"))
        for part in (self._in_steps, self.step):
            part.setVisible(bool(column.steps) or self.step.value is not None)
        self.changed.emit()

    def add_to(self, parts: Parts) -> None:
        parts.setdefault("group_by", []).append(
            {"column": self.column.value, "step": self.step.number, "unit": self.unit.value}
        )


class Figure(Clause):
    """Also the opening of the sentence, where "list" is a choice too."""

    def build(self, given: Parts) -> None:
        stats = [(STAT_WORDS[stat], stat) for stat in get_args(Stat) if stat != "formula"]
        stats += [(label, name) for name, (label, _) in self.layer.formulas.items()]
        self.stat = self.drop(
            self.tr("Figure"),
            [(self.tr("list"), None), *stats],
            given.get("name") or given.get("stat"),
        )
        self.column = self.drop(self.tr("Of column"))
        areas = [unit for unit in units.known() if units.kind_of(unit) == "area"] + ["m3"]
        per = self.tr("per {unit}")
        self.per = self.drop(
            self.tr("Per area"),
            [(self.tr("in all"), None), *((per.format(unit=units.shown(u)), u) for u in areas)],
            given.get("per"),
        )
        self._fill(given.get("column"))
        self.stat.activated.connect(lambda _: self._fill(None))

    def _fill(self, chosen: str | None) -> None:
        stat = self.stat.value
        holding = {
            "count": (),
            "distinct": (),
            "min": ("figure", "time"),
            "max": ("figure", "time"),
            "days since": ("time",),
        }.get(stat, ("figure",))
        self.column.fill(
            [(self.tr("of rows"), None)] * (stat in ("count", "share", None, *self.layer.formulas))
            + self.columns(*holding),
            chosen,
        )
        self.column.setVisible(stat is not None and self.layer.formulas.get(stat, ("", True))[1])
        self.per.setVisible(stat in _SPREAD)
        self.changed.emit()

    def add_to(self, parts: Parts) -> None:
        if stat := self.stat.value:
            what = (
                {"stat": "formula", "name": stat} if stat in self.layer.formulas else {"stat": stat}
            )
            per = self.per.value if stat in _SPREAD else None
            parts.setdefault("measures", []).append(
                what | {"column": self.column.value, "per": per}
            )


class Taking(Clause):
    """A figure that a formula needs, and that no column holds."""

    def build(self, given: Parts) -> None:
        self.say(self.tr("taking"))
        described = {name: one for name, one in inputs.known().items() if one.range}
        self.name = self.drop(
            self.tr("Input"),
            [(one.label, name) for name, one in described.items()],
            given.get("name"),
        )
        self.say(self.tr("as"))
        self.figure = self.drop(self.tr("Figure"), editable=True)
        self._unit = self.say("")
        self._fill(given.get("figure"))
        self.name.activated.connect(lambda _: self._fill(None))

    def _fill(self, chosen: float | None) -> None:
        one = inputs.known()[self.name.value]
        self.figure.fill([(exact(figure), figure) for figure in one.offered], chosen)
        self._unit.setText(units.shown(one.unit))
        self.changed.emit()

    def add_to(self, parts: Parts) -> None:
        parts.setdefault("given", {})[self.name.value] = self.figure.number


class Keeping(Clause):
    def build(self, given: Parts) -> None:
        self.say(self.tr("keeping groups where"))
        figures = [
            (self.tr("the figure"), 0),
            *((self.tr("figure {number}").format(number=n + 1), n) for n in (1, 2)),
        ]
        self.measure = self.drop(self.tr("Which figure"), figures, given.get("measure"))
        self.op = self.drop(
            self.tr("Test"),
            [(OP_WORDS[op], op) for op in get_args(Comparison)],
            given.get("op", ">"),
        )
        self.value = self.drop(self.tr("Value"), ["0", *_COUNTS], given.get("value"), editable=True)

    def add_to(self, parts: Parts) -> None:
        parts.setdefault("having", []).append(
            {"measure": self.measure.value, "op": self.op.value, "value": self.value.number}
        )


class Ordered(Clause):
    def build(self, given: Parts) -> None:
        ends = [
            (self.tr("highest first"), "highest"),
            (self.tr("lowest first"), "lowest"),
            (self.tr("as they come"), None),
        ]
        self.order = self.drop(self.tr("Order"), ends, given.get("order") if given else "highest")
        self.say(self.tr("by"))
        self.by = self.drop(
            self.tr("Order by"),
            [(self.tr("the figure"), None), *self.columns("figure", "time")],
            given.get("order_by"),
        )
        self.say(self.tr("keeping"))
        self.limit = self.drop(
            self.tr("How many"),
            [(self.tr("all"), None), *_COUNTS],
            given.get("limit"),
            editable=True,
        )
        places = [(self.tr("after the first {count}").format(count=n), n) for n in range(1, 10)]
        self.skip = self.drop(
            self.tr("Starting at"), [(self.tr("from the top"), None), *places], given.get("skip")
        )
        each = [
            (self.tr("in each {group}").format(group=text), name)
            for text, name in self.columns("name")
        ]
        self.each = self.drop(
            self.tr("In each"), [(self.tr("overall"), None), *each], given.get("limit_each")
        )

    def add_to(self, parts: Parts) -> None:
        parts |= {
            "limit_each": self.each.value,
            "order": self.order.value,
            "order_by": self.by.value,
            "limit": self.limit.number,
            "skip": self.skip.value or 0,
        }


class Simple(Clause):
    """A part that is one choice, or none: `given` names it."""

    def build(self, given: Parts) -> None:
        self.part = given["part"]
        every_unit = dict.fromkeys(
            unit for one in (*self.layer.columns, DISTANCE_CHOICE) for unit in one.units
        )
        lines: dict[str, tuple[str, list[tuple[str, Any]] | None]] = {
            "show": (self.tr("showing"), self.columns()),
            "without": (
                self.tr("that have no"),
                [(self.choices[name].nouns, name) for name in self.layer.below],
            ),
            "overall": (
                self.tr("then, over the groups, the"),
                [(STAT_WORDS[s], s) for s in ("count", "sum", "mean", "median", "min", "max")],
            ),
            "unit": (self.tr("in"), [(units.shown(unit), unit) for unit in every_unit]),
            "latest": (self.tr("only the latest of each"), None),
            "selected": (self.tr("only what is selected on the map"), None),
        }
        text, options = lines[self.part]
        self.say(text)
        self.choice = None if options is None else self.drop(text, options, given.get("value"))

    def add_to(self, parts: Parts) -> None:
        if self.choice is None:
            parts[self.part] = True
        elif self.part == "show":
            parts.setdefault("show", []).append(self.choice.value)
        else:
            parts[self.part] = self.choice.value
