"""Random queries about the sample farm, each of which means something to someone who asks it."""

from dataclasses import dataclass, field
from datetime import date, time, timedelta
from random import Random

from fieldhand.core.query.query import Query

PONDS = ["A", "B", "C"]


@dataclass(frozen=True)
class Sample:
    """What can be asked of one layer."""

    name: str
    figures: dict[str, list[str]]
    """Each column of numbers, with other units that it can be given in."""
    totals: list[str]
    kinds: dict[str, list[str]]
    below: dict[str, list[str]] = field(default_factory=dict)
    """Columns of layers whose rows belong to this one's."""
    near: dict[str, list[str]] = field(default_factory=dict)
    is_log: bool = False


SPECIES, HEALTH = ["Teak", "Sengon", "Mahogany"], ["healthy", "dead", "damaged"]
YARDSTICKS = {"dbh_cm": "height_m", "height_m": "trees.dbh_cm", "feed_kg": "ponds.avg_weight_g"}
LAYERS = [
    Sample(
        "trees",
        {"dbh_cm": ["mm", "in"], "height_m": ["ft"], "basal_area": ["cm2"]},
        ["basal_area"],
        {"species": SPECIES, "health": HEALTH, "plots.plot": ["A", "B", "C"]},
        near={"stream": [], "ponds": PONDS, "pens": ["P1", "P2"]},
    ),
    Sample(
        "ponds",
        {"avg_weight_g": ["kg"], "biomass": ["t"], "area": ["m2"]},
        ["biomass", "area"],
        {"species": ["tilapia", "catfish"]},
        near={"stream": [], "pens": ["P1", "P2"]},
    ),
    Sample(
        "plots",
        {"area": ["acre"], "perimeter": ["ft"]},
        ["area"],
        {},
        below={"trees.species": SPECIES, "trees.health": HEALTH},
        near={"stream": [], "ponds": PONDS},
    ),
    Sample(
        "readings",
        {"ph": [], "do_mg_l": [], "temp_c": ["°F"]},
        [],
        {"pond": PONDS, "ponds.species": ["tilapia", "catfish"]},
        is_log=True,
    ),
    Sample(
        "feed_log",
        {"feed_kg": ["lb"], "deaths": []},
        ["feed_kg", "deaths"],
        {"pond": PONDS},
        is_log=True,
    ),
]


class Maker:
    def __init__(self, random: Random) -> None:
        self.random = random
        self.layer = random.choice(LAYERS)
        # A column is tested at most once, since "dead and healthy" is no question.
        self.untested = [*self.layer.figures, *self.layer.kinds]
        random.shuffle(self.untested)

    def chance(self, share: float = 0.25) -> bool:
        return self.random.random() < share

    def one_of(self, options):
        return self.random.choice(list(options))

    def some_of(self, options, most: int = 2) -> list:
        options = list(options)
        return self.random.sample(options, self.random.randint(1, min(most, len(options))))

    def query(self) -> Query:
        parts = self.rows()
        shape = self.one_of([self.listing, self.figures, self.groups, self.groups, self.share])
        for name, part in shape().items():
            parts[name] = parts.get(name, []) + part if isinstance(part, list) else part
        return Query(layer=self.layer.name, **parts)

    def condition(self) -> dict:
        column = self.untested.pop()
        if column in self.layer.kinds:
            values = self.some_of(self.layer.kinds[column])
            if column in ("species", "health") and self.chance():
                op = self.one_of(["contains", "not contains"])
                return {"column": column, "op": op, "values": values[0][:3].lower()}
            return {"column": column, "op": self.one_of(["=", "=", "!="]), "values": values}
        op = self.one_of(
            ["=", "!=", "<", "<=", ">", ">=", "between", "not between", "blank", "not blank"]
        )
        low = self.one_of([2, 5, 6.5, 0.25])
        values = [] if "blank" in op else [low, low + 3] if "between" in op else [low]
        if op in ("<", ">") and self.chance():
            return {"column": column, "op": op, "values": ["average"]}
        if op[0] in "<>" and column in YARDSTICKS and self.chance(0.5):
            return {"column": column, "op": op, "values": [YARDSTICKS[column]]}
        units = self.layer.figures[column]
        unit = self.one_of(units) if units and values and self.chance() else None
        return {"column": column, "op": op, "values": values, "unit": unit}

    def where(self, most: int) -> list[list[dict]]:
        where = []
        for _ in range(self.random.randint(0, most)):
            size = 1 + self.chance()
            if len(self.untested) > size:
                where.append([self.condition() for _ in range(size)])
        return where

    def place(self) -> dict:
        if self.chance(0.15) and "ponds" in self.layer.near:
            kind = {"layer": "ponds", "column": "species", "values": ["catfish"]}
            return kind | {"relation": "within", "metres": 50}
        layer = self.one_of(self.layer.near)
        names = self.layer.near[layer]
        relations = ["within", "beyond", "touching", "not touching"]
        relation = self.one_of(relations + ["inside", "outside"] * bool(names))
        return {
            "relation": relation,
            "layer": layer,
            "values": self.some_of(names) if names and self.chance(0.5) else [],
            "metres": self.one_of([20, 7.5]) if relation in relations[:2] else None,
        }

    def period(self) -> dict:
        start = date(2026, 5, 1) + timedelta(days=self.random.randrange(40))
        end = start + timedelta(days=self.one_of([0, 1, 14]))
        days = self.one_of([{"start": start}, {"end": end}, {"start": start, "end": end}])
        hours = [{"after": time(6)}, {"before": time(9, 30)}, {"after": time(6), "before": time(9)}]
        return days | (self.one_of(hours) if self.chance() else {})

    def rows(self) -> dict:
        layer = self.layer
        parts = {"where": self.where(2), "selected": self.chance(0.1)}
        if layer.below and self.chance(0.5):
            column = self.one_of(layer.below)
            parts["where"].append([{"column": column, "values": self.some_of(layer.below[column])}])
            parts["without"] = column.split(".")[0] if self.chance() else None
        elif layer.below and self.chance():
            parts["without"] = "trees"
        if layer.near and self.chance():
            parts["places"] = [self.place()]
        if layer.is_log and self.chance(0.1):
            op = self.one_of(["=", "<", ">="])
            parts["where"].append([{"column": "date", "op": op, "values": ["2026-06-01"]}])
        elif layer.is_log:
            parts |= {
                "period": self.period() if self.chance(0.4) else None,
                "latest": self.chance(0.15),
            }
        return parts

    def unit_of(self, column: str | None) -> str | None:
        units = self.layer.figures.get(column or "")
        return self.one_of(units) if units and self.chance() else None

    def order(self) -> dict:
        limit = self.one_of([None, 1, 3])
        return {"order": self.one_of(["highest", "lowest"]), "limit": limit}

    def listing(self) -> dict:
        show = self.some_of(self.layer.figures) if self.chance(0.5) else []
        parts = {"show": show, "unit": self.unit_of(show[0]) if show else None}
        if self.layer.near and self.chance(0.15):
            to = self.place() | {"relation": "distance", "metres": None}
            return parts | {"places": [to], "order_by": "distance"} | self.order()
        if self.chance(0.5):
            parts |= {"order_by": self.one_of(self.layer.figures)} | self.order()
            if parts["limit"] and self.layer.kinds and self.chance():
                parts["limit_each"] = self.one_of(self.layer.kinds)
            elif parts["limit"] == 1 and self.chance():
                parts["skip"] = self.one_of([1, 2])
        elif self.chance():
            parts["limit"] = 5
        return parts

    def measure(self) -> dict:
        layer = self.layer
        stat = self.one_of(["mean", "median", "min", "max", "std", "range", "count"])
        options = [{"stat": "count"}, {"stat": stat, "column": self.one_of(layer.figures)}] * 2
        options += [{"stat": "sum", "column": column} for column in layer.totals[:1]]
        options += [{"stat": "distinct", "column": column} for column in list(layer.kinds)[:1]]
        if layer.is_log:
            options += [{"stat": "change", "column": self.one_of(layer.figures)}]
            options += [{"stat": self.one_of(["days since", "min", "max"]), "column": "date"}]
        if layer.name == "trees":
            options += [self.one_of([{"stat": "count"}, options[4]]) | {"per": "ha"}]
        return self.one_of(options)

    def figures(self) -> dict:
        measures = [self.measure()]
        if self.chance() and (other := self.measure()) not in measures:
            measures.append(other)
        is_counted = measures[0]["stat"] == "count"
        return {
            "measures": measures,
            "unit": None if is_counted else self.unit_of(measures[0].get("column")),
        }

    def group_by(self) -> list[dict]:
        layer = self.layer
        options = [{"column": column} for column in layer.kinds]
        if layer.is_log:
            options.append(
                {"column": "date", "step": self.one_of(["day", "week", "month", "year"])}
            )
        else:
            column = self.one_of(layer.figures)
            width = {"step": self.one_of([5, 0.5]), "unit": self.unit_of(column)}
            options.append({"column": column} | width)
        return self.some_of(options, 1 + self.chance())

    def groups(self) -> dict:
        parts = self.figures() | {"group_by": self.group_by()}
        if self.chance():
            parts["having"] = [
                {
                    "op": op,
                    "value": self.one_of([0, 4, 7.5]),
                    "measure": self.random.randrange(len(parts["measures"])),
                }
                for op in self.some_of(["=", "!=", "<", "<=", ">", ">="])
            ]
        if self.chance():
            parts |= self.order()
            first, *others = parts["group_by"]
            if parts["limit"] and others and "step" not in first and self.chance(0.5):
                parts["limit_each"] = first["column"]
        if self.chance(0.15):
            parts["overall"] = self.one_of(["count", "sum", "mean", "median", "min", "max"])
        return parts

    def share(self) -> dict:
        column = self.one_of([None, None, *self.layer.totals])
        parts = {"measures": [{"stat": "share", "column": column}]}
        if self.chance():
            parts["group_by"] = self.group_by()
        if self.layer.near and self.chance():
            return parts | {"places": [self.place() | {"share": True}]}
        return parts | {"where": [[self.condition() | {"share": True}]]}
