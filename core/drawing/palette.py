"""The colours of the window, its maps and its charts."""

from dataclasses import dataclass

# Okabe and Ito's set, which stays distinct with the common kinds of colour blindness.
KINDS = ("#009E73", "#0072B2", "#E69F00", "#CC79A7", "#56B4E9", "#D55E00", "#B8A900")
# Steps of viridis, which darken evenly, so that their order shows without their hues.
RAMP = ("#F4E02A", "#7AD151", "#22A884", "#2A788E", "#4F4699")


@dataclass(frozen=True)
class Palette:
    window: str
    card: str
    line: str
    text: str
    muted: str
    accent: str
    on_accent: str
    tint: str
    warning: str
    danger: str
    ground: str
    land: str
    water: str
    yard: str
    lit: str
    picked: str


LIGHT = Palette(
    window="#F4F5F1",
    card="#FFFFFF",
    line="#D9DDD3",
    text="#1D2620",
    muted="#5B665E",
    accent="#1F6B47",
    on_accent="#FFFFFF",
    tint="#E3F0E7",
    warning="#8A5300",
    danger="#B3261E",
    ground="#EEEFE7",
    land="#5B8C5A",
    water="#2F7FB8",
    yard="#A07C45",
    lit="#D9480F",
    picked="#5F3DC4",
)
DARK = Palette(
    window="#171B18",
    card="#222824",
    line="#38413A",
    text="#E7ECE7",
    muted="#A2ADA4",
    accent="#6FCF9B",
    on_accent="#0E2217",
    tint="#27392E",
    warning="#F2BC63",
    danger="#FF8F85",
    ground="#1B211D",
    land="#7DB47B",
    water="#5FB0E8",
    yard="#C9A46B",
    lit="#FFB454",
    picked="#B9A4FF",
)
