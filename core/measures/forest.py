"""Formulas for trees."""

from typing import Annotated

import numpy as np

from ..query.derived import Numbers, measure

_USUAL_FRACTION = np.array([0.47])


@measure()
def girth(diameter: Numbers) -> Numbers:
    """π × diameter."""
    return np.pi * diameter


@measure()
def diameter(girth: Numbers) -> Numbers:
    """girth ÷ π."""
    return girth / np.pi


@measure("cm/years", for_layers=False)
def annual_growth(
    first_diameter: Annotated[Numbers, "cm"],
    diameter: Annotated[Numbers, "cm"],
    duration: Annotated[Numbers, "years"],
) -> Numbers:
    """(diameter − first diameter) ÷ years."""
    return (diameter - first_diameter) / duration


@measure("m2")
def basal_area(diameter: Annotated[Numbers, "m"]) -> Numbers:
    """π × diameter² ÷ 4."""
    return np.pi * diameter**2 / 4


@measure("m3", name="volume")
def stem_volume(
    basal_area: Annotated[Numbers, "m2"], height: Annotated[Numbers, "m"], form_factor: Numbers
) -> Numbers:
    """basal area × height × form factor."""
    return basal_area * height * form_factor


@measure("kg")
def above_ground_biomass(
    wood_density: Annotated[Numbers, "g/cm3"],
    height: Annotated[Numbers, "m"],
    diameter: Annotated[Numbers, "cm"],
) -> Numbers:
    """0.0673 × (wood density × height × diameter²)^0.976, dry, for tropical trees
    (Chave et al. 2014, equation 4)."""
    return 0.0673 * (wood_density * height * diameter**2) ** 0.976


@measure()
def carbon(above_ground_biomass: Numbers, carbon_fraction: Numbers = _USUAL_FRACTION) -> Numbers:
    """above-ground biomass × 0.47 (IPCC 2006), unless another fraction is named."""
    return carbon_fraction * above_ground_biomass


@measure()
def carbon_dioxide(carbon: Numbers) -> Numbers:
    """carbon × 44 ÷ 12."""
    return carbon * 44 / 12
