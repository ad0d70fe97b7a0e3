"""Formulas for trees."""

from typing import Annotated

import numpy as np

from ..query.derived import Numbers, measure


@measure()
def girth(diameter: Numbers) -> Numbers:
    """π × diameter."""
    return np.pi * diameter


@measure()
def diameter(girth: Numbers) -> Numbers:
    """girth ÷ π."""
    return girth / np.pi


@measure("m2")
def basal_area(diameter: Annotated[Numbers, "m"]) -> Numbers:
    """π × diameter² ÷ 4."""
    return np.pi * diameter**2 / 4
