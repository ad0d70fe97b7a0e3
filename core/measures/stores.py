"""What the goods in a store are worth."""

from collections.abc import Mapping

from ..project.catalogue import Column
from ..project.snapshot import Snapshot, Table
from ..project.values import Values
from ..query import joins
from ..query.derived import Derived, across_layers, finite, number_column
from ..words import units
from ..words.meanings import split_unit
from ..words.text import singular

STOCK_VALUE = "stock_value"
_HELD = (["on", "hand"], ["in", "stock"], ["in", "store"], ["qty"], ["quantity"])


def _is_held(column: Column) -> bool:
    return column.is_quantity and split_unit(column.name)[0][-2:] in _HELD


def _is_price_of(price: Column, stock: Column) -> bool:
    """A price per bag is no price of the litres in stock."""
    words = split_unit(price.name)[0]
    if words[:2] != ["price", "per"] or len(words) != 3:
        return price.meaning == "price" and "per" not in words and not stock.unit
    if stock.unit:
        return stock.unit in (units.symbol_for(words[2]), units.symbol_for(f"{words[2]}s"))
    return singular(split_unit(stock.name)[0][0]) == words[2]


@across_layers(stock_value=["a quantity on hand", "the price of one"])
def _stock_value(
    snapshot: Snapshot, table: Table, known: Mapping[str, Derived]
) -> dict[str, Derived]:
    stocks = [one for one in table.layer.columns if _is_held(one)]
    if (
        len(stocks) != 1
        or table.log
        or table.layer.meaning("date")
        or table.layer.meaning(STOCK_VALUE)
    ):
        return {}
    hops = filter(None, (joins.link_hop(snapshot, table, one) for one in table.layer.columns))
    homes = [(table, ()), *((hop.target, (hop,)) for hop in hops)]
    prices = [
        (home, path, one)
        for home, path in homes
        for one in home.layer.columns
        if one.is_quantity and _is_price_of(one, stocks[0])
    ]
    if len(prices) != 1:  # Of a buying and a selling price, neither is taken.
        return {}
    home, path, price = prices[0]
    each = home.values[price.name]

    def compute() -> Values:
        own = each.take(joins.follow(snapshot, path).parent) if path else each
        return finite(table.values[stocks[0].name].data * own.data)

    formula = f"{stocks[0].name} × {price.name}"
    return {STOCK_VALUE: Derived(number_column(STOCK_VALUE, None), formula, compute)}
