"""Formulas for ponds and pens."""

from typing import Annotated

import numpy as np

from ..query.derived import Numbers, measure

_KELVIN = 273.15
_FRESH = np.zeros(1)


@measure("", for_layers=False)
def head_count(stocked: Numbers, deaths: Numbers) -> Numbers:
    """number stocked − deaths."""
    return np.where(deaths <= stocked, stocked - deaths, np.nan)


@measure("kg")
def biomass(head_count: Numbers, average_weight: Annotated[Numbers, "kg"]) -> Numbers:
    """number × average weight."""
    return head_count * average_weight


@measure("m2", for_layers=False)
def area(length: Annotated[Numbers, "m"], width: Annotated[Numbers, "m"]) -> Numbers:
    """length × width."""
    return length * width


@measure("m2", name="area", for_layers=False)
def round_area(radius: Annotated[Numbers, "m"]) -> Numbers:
    """π × radius²."""
    return np.pi * radius**2


@measure("g/days", for_layers=False)
def daily_gain(
    stocked_weight: Annotated[Numbers, "g"],
    average_weight: Annotated[Numbers, "g"],
    duration: Annotated[Numbers, "days"],
) -> Numbers:
    """(last weight − first weight) ÷ days."""
    return (average_weight - stocked_weight) / duration


@measure("days", for_layers=False)
def days_to_target(
    target_weight: Annotated[Numbers, "g"],
    average_weight: Annotated[Numbers, "g"],
    gain_each_day: Annotated[Numbers, "g"],
) -> Numbers:
    """(target weight − weight now) ÷ the gain each day, if that gain holds."""
    return (
        np.where(target_weight > average_weight, target_weight - average_weight, np.nan)
        / gain_each_day
    )


@measure("%/days", for_layers=False)
def specific_growth(
    stocked_weight: Annotated[Numbers, "g"],
    average_weight: Annotated[Numbers, "g"],
    duration: Annotated[Numbers, "days"],
) -> Numbers:
    """100 × ln(last weight ÷ first weight) ÷ days (Ricker 1975)."""
    return 100 * np.log(average_weight / stocked_weight) / duration


@measure("m3", name="volume")
def water_volume(area: Annotated[Numbers, "m2"], depth: Annotated[Numbers, "m"]) -> Numbers:
    """area × depth, as if the sides were upright."""
    return area * depth


@measure("m3", name="volume")
def cage_volume(
    length: Annotated[Numbers, "m"], width: Annotated[Numbers, "m"], depth: Annotated[Numbers, "m"]
) -> Numbers:
    """length × width × depth."""
    return length * width * depth


@measure("m3", name="volume")
def round_volume(diameter: Annotated[Numbers, "m"], depth: Annotated[Numbers, "m"]) -> Numbers:
    """π × diameter² ÷ 4 × depth."""
    return np.pi * diameter**2 / 4 * depth


@measure("kg/m3", name="stocking_density", for_layers=False)
def weight_to_volume(
    biomass: Annotated[Numbers, "kg"], volume: Annotated[Numbers, "m3"]
) -> Numbers:
    """biomass ÷ volume."""
    return biomass / volume


@measure("kg/m2", name="stocking_density", for_layers=False)
def weight_to_area(biomass: Annotated[Numbers, "kg"], area: Annotated[Numbers, "m2"]) -> Numbers:
    """biomass ÷ area."""
    return biomass / area


@measure("/m3", name="stocking_density", for_layers=False)
def number_to_volume(head_count: Numbers, volume: Annotated[Numbers, "m3"]) -> Numbers:
    """number ÷ volume."""
    return head_count / volume


@measure("/m2", name="stocking_density", for_layers=False)
def number_to_area(head_count: Numbers, area: Annotated[Numbers, "m2"]) -> Numbers:
    """number ÷ area."""
    return head_count / area


@measure("%")
def survival(head_count: Numbers, stocked: Numbers) -> Numbers:
    """100 × number now ÷ number stocked."""
    return np.where(head_count <= stocked, 100 * head_count / stocked, np.nan)


@measure("%")
def death_rate(survival: Numbers) -> Numbers:
    """100 − survival."""
    return 100 - survival


@measure("kg", for_layers=False)
def weight_gain(
    stocked_biomass: Annotated[Numbers, "kg"], biomass: Annotated[Numbers, "kg"]
) -> Numbers:
    """biomass − biomass at stocking."""
    return biomass - stocked_biomass


@measure("", for_layers=False)
def feed_conversion(
    feed: Annotated[Numbers, "kg"], weight_gain: Annotated[Numbers, "kg"]
) -> Numbers:
    """feed ÷ weight gained."""
    return np.where(weight_gain > 0, feed / weight_gain, np.nan)


@measure("kg")
def daily_ration(
    biomass: Annotated[Numbers, "kg"], feeding_rate: Annotated[Numbers, "%"]
) -> Numbers:
    """biomass × feeding rate."""
    return biomass * feeding_rate / 100


@measure("%")
def unionised_share(ph: Numbers, temperature: Annotated[Numbers, "°C"]) -> Numbers:
    """100 ÷ (1 + 10^(pKa − pH)), where pKa = 0.09018 + 2729.92 ÷ kelvin (Emerson et al. 1975).
    That is for fresh water, and is up to a fifth too high for sea water."""
    return 100 / (1 + 10 ** (0.09018 + 2729.92 / (temperature + _KELVIN) - ph))


@measure("mg/L")
def unionised_ammonia(ammonia: Annotated[Numbers, "mg/L"], unionised_share: Numbers) -> Numbers:
    """total ammonia × un-ionised share."""
    return ammonia * unionised_share / 100


@measure("mg/L")
def saturated_oxygen(
    temperature: Annotated[Numbers, "°C"], salinity: Annotated[Numbers, "ppt"] = _FRESH
) -> Numbers:
    """what water holds at sea level, fresh unless a salinity is named (APHA 4500-O, after Benson
    and Krause 1984)."""
    t = temperature + _KELVIN
    fresh = -139.34410 + 1.575701e5 / t - 6.642308e7 / t**2 + 1.2438e10 / t**3 - 8.621949e11 / t**4
    return np.exp(fresh - salinity * (0.017674 - 10.754 / t + 2140.7 / t**2))


@measure("%")
def oxygen_saturation(oxygen: Annotated[Numbers, "mg/L"], saturated_oxygen: Numbers) -> Numbers:
    """100 × oxygen ÷ oxygen at saturation."""
    return 100 * oxygen / saturated_oxygen
