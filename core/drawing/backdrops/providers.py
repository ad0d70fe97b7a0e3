"""Where online tiles come from, and what asking for them gives away."""

from urllib.parse import urlsplit

from ...errors import FieldhandError

OPENSTREETMAP = "https://tile.openstreetmap.org/{z}/{x}/{y}.png"


def host_of(address: str) -> str:
    """Refuses an address that is no pattern for tiles."""
    try:
        parts = urlsplit(address)
        host, _ = parts.hostname, parts.port
    except ValueError:
        parts = host = None
    if not parts or not host or parts.scheme not in ("http", "https") or len(address.split()) > 1:
        raise FieldhandError("The address must start with https:// or http://, and name a server.")
    if "{" in parts.netloc:
        raise FieldhandError("Name one server: in place of {s}, put one of its letters, such as a.")
    if not all(part in address.replace("{-y}", "{y}") for part in ("{z}", "{x}", "{y}")):
        raise FieldhandError("The address must hold {z}, {x} and {y}, which number each tile.")
    return host


def credit_for(address: str, given: str = "") -> str:
    """OpenStreetMap's licence requires its own words, whatever else is given."""
    host, given = host_of(address), given.strip()
    if f".{host}".endswith(".openstreetmap.org") and "© OpenStreetMap" not in given:
        return f"© OpenStreetMap contributors {given}".strip()
    return given or f"© {host}"


def tile_address(address: str, level: int, column: int, row: int) -> str:
    across = 2**level
    numbers = {"{z}": level, "{x}": column % across, "{y}": row, "{-y}": across - 1 - row}
    for mark, number in numbers.items():
        address = address.replace(mark, str(number))
    return address


def disclosure(address: str) -> str:
    overheard = " So can anyone on the way, as the address is not https."
    return (
        f"{host_of(address)} will learn which ground you look at and when, and so where your site"
        " is, with this computer's internet address and that you use Fieldhand."
        f"{'' if urlsplit(address).scheme == 'https' else overheard} No records are sent."
        " Tiles are fetched whenever this project is open, until you choose another backdrop."
    )
