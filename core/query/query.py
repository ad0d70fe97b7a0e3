"""The question that a click, a typed sentence, a model and an MCP client all make.

It is flat on purpose: its schema stays short and needs no `$ref`.
"""

from datetime import date, time
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator
from pydantic.json_schema import SkipJsonSchema

Op = Literal[
    "=", "!=", "<", "<=", ">", ">=", "between", "not between",
    "contains", "not contains", "blank", "not blank",
]  # fmt: skip
Comparison = Literal["=", "!=", "<", "<=", ">", ">="]
Stat = Literal[
    "count", "sum", "mean", "median", "min", "max", "std", "range", "distinct", "share",
    "change", "days since", "formula",
]  # fmt: skip
Relation = Literal["inside", "outside", "touching", "not touching", "within", "beyond", "distance"]
TimeStep = Literal["hour", "day", "week", "month", "year"]
Value = str | bool | int | float

OPPOSITE: dict[Op, Op] = {
    "=": "!=", "<": ">=", ">": "<=", "between": "not between",
    "contains": "not contains", "blank": "not blank",
}  # fmt: skip
OPPOSITE.update({b: a for a, b in OPPOSITE.items()})

DISTANCE = "distance"
"""The column that a `distance` place adds."""
AGE = "age"
"""A column that a layer has if it records when its things were born or planted."""
AVERAGE = "average"
"""In place of a number in a condition: the mean of the whole column."""
ROW_NUMBER = "row"
"""A column that every layer has, for naming features that have no ID."""


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


Values = Annotated[list[Value], BeforeValidator(_as_list)]


class Part(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)


class Condition(Part):
    column: str = Field(description="Or layer.column, for a linked or enclosing layer")
    op: Op = "="
    values: Values = []
    unit: str | None = None
    share: bool = Field(default=False, description="Marks the part, for stat share")

    @model_validator(mode="after")
    def _has_the_right_values(self) -> Self:
        given = len(self.values)
        wanted = {"blank": 0, "between": 2}.get(self.op.removeprefix("not "), 1)
        if given != wanted and not (given > 1 and self.op in ("=", "!=")):
            raise ValueError(f"{self.op} takes {wanted} values, not {given}")
        return self


AnyOf = Annotated[list[Condition], BeforeValidator(_as_list), Field(min_length=1)]


class Place(Part):
    relation: Relation
    layer: str
    column: str | None = None
    values: Values = []
    metres: float | None = Field(default=None, ge=0)
    share: bool = False

    @model_validator(mode="after")
    def _has_a_distance(self) -> Self:
        if (self.metres is None) == (self.relation in ("within", "beyond")):
            raise ValueError("metres goes with within and beyond, and with nothing else")
        return self


class Period(Part):
    """Both dates are included. Times of day run from `after` up to, but not including, `before`."""

    column: str | None = None
    start: date | None = None
    end: date | None = None
    after: time | None = None
    before: time | None = None

    @model_validator(mode="after")
    def _runs_forwards(self) -> Self:
        if self.start and self.end and self.start > self.end:
            raise ValueError("the period ends before it starts")
        return self


class Group(Part):
    column: str
    step: TimeStep | Annotated[float, Field(gt=0)] | None = Field(
        default=None, description="Time bucket or class width"
    )
    unit: str | None = None


class Measure(Part):
    stat: Stat
    column: str | None = None
    per: str | None = Field(default=None, description="An area or volume unit")
    name: str | None = Field(default=None, description="Of the formula")

    @model_validator(mode="after")
    def _has_a_column(self) -> Self:
        if (self.name is None) == (self.stat == "formula"):
            raise ValueError("name goes with the stat formula, and with no other")
        if self.column is None and self.stat not in ("count", "share", "formula"):
            raise ValueError(f"{self.stat} needs a column")
        if self.per and self.stat not in ("count", "sum", "distinct"):
            raise ValueError("only a count or a sum can be divided by an area")
        return self


class Threshold(Part):
    op: Comparison
    value: float
    measure: int = Field(default=0, ge=0, description="Index into measures")


class Rows(Part):
    """Which rows of a layer."""

    layer: str
    where: list[AnyOf] = Field(
        default=[], description="Every inner list must hold; any one within it"
    )
    without: str | None = Field(default=None, description="A layer that must have no matching rows")
    places: list[Place] = []
    period: Period | None = None
    latest: bool = Field(default=False, description="Only each thing's latest row of a log")
    selected: bool = Field(default=False, description="Only what is selected on the map")
    given: dict[str, float] = Field(default={}, description="Inputs such as form_factor")

    def conditions(self) -> list[Condition]:
        return [condition for any_of in self.where for condition in any_of]


class Query(Rows):
    """Rows to list or, with measures, to sum up."""

    group_by: list[Group] = []
    measures: list[Measure] = []
    having: list[Threshold] = []
    overall: Literal["count", "sum", "mean", "median", "min", "max"] | None = Field(
        default=None, description="Sums up the groups"
    )
    show: list[str] = Field(default=[], description="Columns asked for, when listing rows")
    order_by: str | None = Field(
        default=None, description="For rows; groups go by the first measure"
    )
    order: Literal["highest", "lowest"] | None = None
    limit: int | None = Field(default=None, ge=1)
    limit_each: str | None = Field(default=None, description="A column: the limit is for each")
    # Left out of the schema to keep it short: a model can read the second of the first two.
    skip: SkipJsonSchema[int] = Field(default=0, ge=0, le=9)
    unit: str | None = None

    @model_validator(mode="after")
    def _holds_together(self) -> Self:
        sums_up = bool(self.measures or self.group_by)
        marked = any(part.share for part in (*self.conditions(), *self.places))
        shares = any(measure.stat == "share" for measure in self.measures)
        grouped = bool(self.group_by)
        mixed = any(len({condition.share for condition in any_of}) > 1 for any_of in self.where)
        distances = sum(place.relation == "distance" for place in self.places)
        problems = {
            "having and overall need group_by": (self.having or self.overall) and not grouped,
            "having names a measure that is not there": any(
                one.measure >= max(len(self.measures), 1) for one in self.having
            ),
            "show and order_by are for listing rows": sums_up and (self.show or self.order_by),
            "order needs order_by, or group_by": self.order and not (self.order_by or grouped),
            "a limit on one figure has no effect": self.limit and self.measures and not grouped,
            "limit_each needs an order and a limit": self.limit_each
            and not (self.order and self.limit),
            "limit_each must be the first of several groups": self.limit_each
            and grouped
            and (len(self.group_by) < 2 or self.group_by[0].column != self.limit_each),
            "skip needs an order and a limit of 1, with no limit_each or overall": self.skip
            and not (self.order and self.limit == 1 and not (self.limit_each or self.overall)),
            "share marks need the stat share": marked and not shares,
            "share needs a marked condition, or group_by": shares and not (marked or grouped),
            "only one distance can be measured": distances > 1,
            "conditions joined by “or” must all have the share mark, or none": mixed,
        }
        if found := [problem for problem, is_there in problems.items() if is_there]:
            raise ValueError("; ".join(found))
        return self

    def arguments(self) -> dict[str, Any]:
        """As the arguments of the `query` tool."""
        return self.model_dump(mode="json", exclude_defaults=True)
