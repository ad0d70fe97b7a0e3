"""Formulas for ponds and pens."""

from typing import Annotated

from ..query.derived import Numbers, measure


@measure("kg")
def biomass(head_count: Numbers, average_weight: Annotated[Numbers, "kg"]) -> Numbers:
    """number × average weight."""
    return head_count * average_weight
