"""A Query in the making: the request's nouns and tests, bound to one subject layer."""

from dataclasses import dataclass, replace
from typing import Any

from ..lexicon.tags import Name, Word
from ..query.fields import Field, names_things, own_field
from ..query.query import ROW_NUMBER, Group, Measure
from .binding import Binder, Role
from .filtering import Bound, bind_filter
from .phrases import Noun, Request, Test, UnreadableError

_FOCUS_CUES = {"which", "what", "show", "count", "limit", "rank", "kinds", "distinct"}


NO_TEST = Test()


@dataclass(frozen=True)
class Mention:
    noun: Noun
    role: Role | str
    field: Field | None = None

    def cued(self, *cues: str) -> bool:
        return bool(self.noun.cues & set(cues))

    @property
    def is_plural(self) -> bool:
        tag = self.noun.tag
        return tag.is_plural if isinstance(tag, Name) else tag.text.lower().endswith("s")


def unclear(what: str = "what to work out") -> UnreadableError:
    return UnreadableError(f"I could not tell {what} from that.", 0)


class Draft:
    """Each step takes the parts of the request that it uses; any left at the end is an error."""

    def __init__(self, binder: Binder, request: Request) -> None:
        self.binder, self.request, self.subject = binder, request, binder.subject
        self.parts: dict[str, Any] = {}
        self.groups: list[Group] = []
        self.measures: list[Measure] = []
        self.part: list[Bound] = []
        self.part_places: list[int] = []
        self.stats = list(dict.fromkeys(request.stats))
        self.per = request.per
        self.each_row = False
        self.unit = request.unit
        self.wants_latest = request.has("latest", "now")
        self.mentions = [self._mention(noun) for noun in request.nouns]
        self._check_adjoining()
        self.names_subject = (
            any(m.role == "subject" for m in self.mentions) or request.layer is not None
        )
        self.names_subject |= any(
            span.name and span.name.meaning != "date" for span in request.spans
        )
        self.names_rows = any(
            m.role == "subject" and (m.is_plural or m.cued("count")) for m in self.mentions
        )
        self.of_creatures = any(m.role == "creatures" for m in self.mentions)
        self.focus = self._find_focus()
        busy = [
            m
            for m in self.of("quantity")
            if m.noun.stats
            or m.cued("rank", "by", "much")
            or (m.cued("what", "show", "which", "count") and not self.subject.log)
        ]
        spare = [m.field for m in self.of("quantity") if m not in busy and m.field]
        self.filter = bind_filter(binder, request, spare, [m.field for m in busy if m.field])
        self.mentions = [
            m for m in self.mentions if m.role != "quantity" or m in busy or m.field in spare
        ]
        self.figures = list(
            {m.field.column.name: m.field for m in self.of("quantity") if m.field}.values()
        )

    def of(self, *roles: str) -> list[Mention]:
        return [mention for mention in self.mentions if mention.role in roles]

    def _mention(self, noun: Noun) -> Mention:
        tag = noun.tag
        if isinstance(tag, Word) and tag.role != "scale":
            if self.subject.time is None or tag.value == "fortnight":
                raise self.binder.lacks("date of recording")
            return Mention(
                noun, "step", own_field(self.binder.snapshot, self.subject, self.subject.time.name)
            )
        if isinstance(tag, Word):
            creatures = any(
                isinstance(n.tag, Name) and self.binder.creature_cost(n.tag)
                for n in self.request.nouns
            )
            held, backwards = self.binder.on_scale(tag.value, creatures)
            if backwards:
                raise self.binder.lacks("age")
            return Mention(noun, "quantity", held)
        below = {s.layer for s in tag.senses if s.column is None} & {
            o.layer for t in self.request.tests for o in t.options
        }
        if below and self.binder.subject_cost(tag) is None and not self.binder.candidates(tag):
            return Mention(
                noun, "below"
            )  # "plots with dead trees": the test on health says it all.
        counts = self.request.has("count", "each") and noun.tag.text.lower().endswith("s")
        as_amount = (
            bool(noun.stats) or bool(noun.cues & {"much"}) or self.request.unit is not None
        ) and not counts
        return Mention(
            noun,
            *self.binder.role(
                tag,
                as_amount,
                bool(noun.cues & {"which", "what", "each", "by", "kinds", "distinct"}),
            ),
        )

    def _check_adjoining(self) -> None:
        """ "Crown height" is not a crown and a height."""
        for before, after in zip(self.mentions, self.mentions[1:], strict=False):
            if (
                (
                    after.cued("adjoining")
                    and before.role == "quantity"
                    and after.role in ("quantity", "category", "time")
                )
                and before.field
                and after.field
                and before.field.column != after.field.column
            ):
                raise self.binder.lacks(f"“{before.noun.tag.text} {after.noun.tag.text}”")

    def _find_focus(self) -> Mention | None:
        """The thing that the question asks for: "which pond", "how many species"."""
        for place, mention in enumerate(self.mentions):
            if mention.role in ("quantity", "creatures", "below") or mention.cued("each", "by"):
                continue
            following = self.mentions[place + 1 : place + 2]
            if (
                following
                and following[0].cued("adjoining")
                and following[0].role != "subject"
                and not mention.is_plural
            ) and (following[0].role != "quantity" or not mention.cued("which")):
                # In "most common tree species", "tree" only says whose species.
                self.mentions[place + 1] = replace(
                    following[0],
                    noun=replace(
                        following[0].noun,
                        cues=mention.noun.cues,
                        stats=mention.noun.stats + following[0].noun.stats,
                    ),
                )
                self.mentions[place] = replace(
                    mention, noun=replace(mention.noun, cues=frozenset({"of"}), stats=())
                )
                continue
            leads = place == 0 and not mention.cued("in", "of", "all") and not mention.noun.stats
            # "Of the families with 50 trees, which …"
            leads |= (
                place == 0
                and self.request.opening == "of"
                and self.request.rank is not None
                and not any(m.cued("which") for m in self.mentions)
            )
            if leads or (
                mention.cued(*_FOCUS_CUES) and not (mention.cued("in") or mention.noun.stats)
            ):
                return mention
        return None

    @property
    def focus_groups(self) -> bool:
        return self.focus is not None and self.focus.role in ("category", "step", "time")

    def group(self, mention: Mention) -> Group:
        assert mention.field is not None
        self.mentions = [one for one in self.mentions if one is not mention]
        tag = mention.noun.tag
        step = tag.value if isinstance(tag, Word) else "day" if mention.role == "time" else None
        return Group(column=self.binder.ref(mention.field), step=step)

    def key_group(self) -> Group:
        return Group(column=self.subject.layer.key or ROW_NUMBER)

    def measure(self, stat: Any, held: Field | None = None) -> Measure:
        per = self.per if stat in ("count", "sum") else None
        if (
            stat == "sum"
            and held
            and held.table.log
            and held.column.meaning in ("head_count", "biomass")
            and not self.binder.is_flow(held)
        ):
            self.wants_latest = True  # Each count of a pond replaces the one before.
        if stat == "sum" and held and held.adds_up is False:
            lots = (
                self.binder.by_meaning("biomass") if held.column.meaning == "average_weight" else []
            )
            if not lots:
                raise UnreadableError(
                    f"A total of {held.label} would mean nothing. Ask for the average.", 2
                )
            held = lots[0][1]
        return Measure(stat=stat, column=self.binder.ref(held) if held else None, per=per)

    def groups_are_owner(self) -> bool:
        log = self.subject.log
        return bool(
            log and log.owner and [group.column for group in self.groups] == [log.owner.name]
        )

    def shown(self) -> list[Mention]:
        """Columns named only to be looked at."""
        return [m for m in self.of("category", "time") if not self.is_setting(m)]

    def is_setting(self, mention: Mention) -> bool:
        """ "In all ponds" says where, and changes nothing."""
        return (
            mention.field is not None
            and mention.role == "category"
            and names_things(mention.field.linked())
            and mention.field.linked().is_key | (self.subject.log is not None)
            and mention is not self.focus
            and (
                mention.cued("in", "of", "all")
                or mention.is_plural
                or not (
                    mention.cued("joined", "what", "which", "show") or self.filter.pins(self.binder)
                )
            )
        )

    def take_shown(self) -> list[str]:
        shown = [m for m in self.mentions if m in self.shown()]
        self.mentions = [m for m in self.mentions if m not in shown]
        fields = [*self.figures, *(m.field for m in shown if m.field)]
        self.figures = []
        return [self.binder.ref(held) for held in fields]
