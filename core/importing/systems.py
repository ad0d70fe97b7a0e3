"""Finds a coordinate system by the name that people know it by."""

from functools import cache

from pyproj.database import query_crs_info
from pyproj.enums import PJType

from ..words.text import name_words

MOST_FOUND = 40


@cache
def system_names() -> dict[str, str]:
    found = query_crs_info("EPSG", [PJType.PROJECTED_CRS, PJType.GEOGRAPHIC_2D_CRS])
    return {f"EPSG:{one.code}": one.name for one in found}


def find_systems(text: str) -> list[str]:
    """Those whose name or code has every word typed; WGS 84, which GPS uses, first."""
    wanted = text.casefold().split()
    found = [
        code
        for code, name in system_names().items()
        if wanted and wanted[-1] in (said := f"{code} {name}".casefold())
        if all(word in said for word in wanted)
    ]

    def rank(code: str) -> tuple[bool, bool, bool]:
        name = system_names()[code]
        return (
            code[5:] not in wanted,
            not set(wanted) <= set(name_words(name)),
            "WGS 84" not in name,
        )

    return sorted(found, key=rank)[:MOST_FOUND]
