"""Tells a follow-up from a question that stands alone."""

from dataclasses import replace

from ...lexicon.tags import CREATURES, Name
from ...lexicon.vocabulary import sections
from ...project.snapshot import Snapshot
from ...words.meanings import TAXA
from ...words.text import singular
from ..grammar.judging import UNRESOLVED
from ..phrases import (
    NEGATIVES,
    Noun,
    Request,
    Telling,
    UnreadableError,
)
from ..wording.rephrasing import has_any
from .completing import ASKS, PRONOUNS, VERBS, FollowUp, asked_nouns, cannot_refer
from .referring import (
    Before,
    is_quantity,
    names_a_place,
    names_a_thing,
)


def in_context(
    snapshot: Snapshot, before: Before | None, request: Request, follows_a_refusal: bool
) -> Request:
    """A question, with "it", "there" and "and in plot B?" filled in."""
    if before and request.has("there") and names_a_place(snapshot, before, request):
        request = replace(request, said=request.said | {"it": 0})
    is_of_those = (
        request.has("there")
        and request.has("was")
        and not (request.tests or request.spans or request.places)
    )
    if (
        before
        and is_of_those
        and before.request.tests
        and request.said["there"] > request.said["was"] + len("were ")
    ):
        request = replace(request, said=request.said | {"it": 0})  # "How many were wasted there"
    if follows_a_refusal and request.has("there") and not (request.tests or request.places):
        raise cannot_refer()
    if (
        before
        and request.has("also_this")
        and request.has("all")
        and len(request.nouns) == 1
        and not request.tests
    ):
        each = Noun(request.nouns[0].tag, frozenset({"each"}))  # "Do that for all the beds"
        request = replace(request, nouns=[each], said=request.said | {"each": 0})
    if before and (
        _asks_their_names(snapshot, before, request) or _asks_to_see_them(before, request)
    ):
        request = Request(said={"which": 0}, opening="which")
    if before and _asks_where_they_are(before, request):
        old = before.request
        nouns = [Noun(one.tag, frozenset({"have"}), one.stats) for one in old.nouns]
        asks = "count" if request.has("count") else "which"
        asked = Noun(request.nouns[0].tag, frozenset({asks}))
        return replace(
            old,
            nouns=[asked, *nouns],
            said=old.without("count") | {asks: 0},
            opening=asks,
            follows=before.layer,
        )
    if before and _picks_among_them(snapshot, before, request):
        request = replace(request, said=request.said | {"them": 0})
    if before and (
        _asks_of_the_one_found(before, request) or _asks_its_amount(snapshot, before, request)
    ):
        request = replace(request, said=request.said | {"it": 0})
    if before and _asks_which_they_are(before, request):
        old = before.request
        nouns = [
            replace(noun, cues=noun.cues - {"count"} | {"which"}) if "count" in noun.cues else noun
            for noun in old.nouns
        ]
        return replace(
            old, nouns=nouns, said=old.without("count") | {"which": 0}, follows=before.layer
        )
    if before and _only_narrows(before, request):
        request = replace(request, nouns=[], opening="only")
    if before and request.has("them"):
        request = _of_the_last_measure(snapshot, before, request)
    if before and (
        _counts_among_them(before, request) or _counts_their_kinds(snapshot, before, request)
    ):
        request = replace(request, said=request.said | {"them": 0})
    if before and _asks_whose_extreme(before, request):
        old, nouns = before.request, [Noun(noun.tag) for noun in request.nouns]
        said = old.said | {"when" if request.has("when") else "which": 0}
        return replace(old, nouns=old.nouns + nouns, said=said)
    if before and (ranked := _ranked_by_the_last_figure(snapshot, before.request, request)):
        return ranked
    if before and _is_only_a_measure(snapshot, request, before.request):
        return FollowUp(
            snapshot, before, replace(request, said=request.without("them", "it"))
        ).whole()
    is_narrowed = request.tests or request.places or request.spans
    is_described = request.has("any") or (is_narrowed and not before)
    if is_described and request.nouns and _only_lists_them(request):
        request = replace(request, said=request.without("it", "them"))  # "Any dead? List them"
    is_tacked_on = (
        0 < request.said.get("comma", -1) < max(request.said.get(one, -1) for one in ("it", "them"))
    )
    if (
        before is None
        and is_tacked_on
        and request.tests
        and request.has("count")
        and not follows_a_refusal
    ):
        request = replace(request, said=request.without("it", "them"))  # "…, how many are they"
    is_orphaned = follows_a_refusal and _is_marked(request)
    is_described = request.tests or request.spans
    if before is None and is_described and request.has("own_rows") and not is_orphaned:
        return replace(request, said=request.without("them"))
    if (
        before is None
        and request.tests
        and request.rank
        and request.has("was", "have", "ever")
        and not follows_a_refusal
    ):
        request = replace(request, said=request.without("it"))  # "The hottest it has been in H10"
    is_of_a_place = bool(request.tests) and all(
        names_a_thing(snapshot, one) for one in request.tests
    )
    if is_of_a_place and request.has("count") and not (request.nouns or request.unit):
        if follows_a_refusal:
            raise cannot_refer()
        if before and before.request.tests and not request.has(*PRONOUNS, "times"):
            return FollowUp(snapshot, before, request).whole()  # "How many in plot B?"
    asks_anew = request.has(*ASKS, "what") or request.stats or request.rank
    if before and request.has("only") and request.tests and not asks_anew:
        return FollowUp(snapshot, before, request).whole()  # "Bull calves only"
    if not _leans_on_before(request):
        return request
    says_more = request.tests or request.stats or request.rank or request.nouns or request.unit
    is_next = request.opening == "now" or (
        request.tests and not request.has("latest", "be", "have")
    )
    if before and is_next and (says_more or request.spans):  # "Now pond C" means "next".
        request = replace(request, said=request.without("now"))
    is_whole = bool(request.nouns and (request.tests or len(_besides_who(request)) > 1))
    is_whole = (is_whole or (bool(request.formulas) and before is None)) and not request.has(
        "these"
    )
    is_whole &= not (follows_a_refusal and request.opening == "only")
    is_whole &= not (follows_a_refusal and request.has(*PRONOUNS) and not _refers_within(request))
    is_whole |= bool(request.rank and request.unit and request.nouns and _refers_within(request))
    if before and not (is_whole and _refers_within(request)):
        return FollowUp(snapshot, before, request).whole()
    if not is_whole and (
        follows_a_refusal
        or request.has(*PRONOUNS)
        or _is_marked(request)
        or _only_excludes(request)
    ):
        raise cannot_refer()
    return request


def rows_referred_to(snapshot: Snapshot, before: Before | None, request: Request) -> Request:
    """For "delete them"."""
    if before is None:
        raise UnreadableError("Say which records to change.", Telling.UNDERSTOOD)
    as_question = replace(request, said=request.said | {"show": 0})
    whole = FollowUp(snapshot, before, as_question).whole()
    return replace(whole, said=whole.without("show") | {"all": 0})


def _only_lists_them(request: Request) -> bool:
    at = max(request.said.get(role, -1) for role in ("which", "show"))
    pronoun = max(request.said.get(role, -1) for role in ("it", "them"))
    return (
        all(noun.tag.start < at for noun in request.nouns)
        and 0 < pronoun - at < len("show me ") + 1
    )


def _asks_their_names(snapshot: Snapshot, before: Before, new: Request) -> bool:
    """ "Names, please" after "how many", where the rows go by nothing else."""
    rest = new.without("which", "what", "show", "had", "them", "stop", "and", "be")
    tag = new.nouns[0].tag if len(new.nouns) == 1 else None
    if getattr(tag, "meaning", None) != "identifier" or not getattr(tag, "is_plural", False):
        return False
    layer = snapshot.tables[before.layer].layer
    own = {one.column for one in getattr(tag, "senses", ()) if one.layer == layer.name}
    is_bare = replace(new, nouns=[], said=rest) == Request(opening=new.opening)
    return is_bare and own <= {layer.key} and before.request.has("count")


def _asks_to_see_them(before: Before, new: Request) -> bool:
    """ "Show me the reports" after "how many snake sightings"."""
    tag = new.nouns[0].tag if len(new.nouns) == 1 else None
    are_rows = isinstance(tag, Name) and tag.is_plural and "log_rows" in tag.sorts
    is_bare = replace(new, nouns=[], said=new.without("show", "stop")) == Request(
        opening=new.opening
    )
    return are_rows and is_bare and before.request.has("count") and bool(before.request.tests)


def _asks_which_they_are(before: Before, new: Request) -> bool:
    """ "Which ones?" after "how many"."""
    rest = new.without("which", "which_one", "show", "them", "stop", "and", "be", "was")
    is_bare = replace(new, said=rest) == Request(opening=new.opening)
    old = before.request
    is_a_count = old.has("count") and not (old.stats or old.frame or old.has("each", "by", "times"))
    are_rows = not any(noun.stats for noun in old.nouns) and before.result and before.result.query
    counts_rows = (
        are_rows
        and before.result
        and before.result.query
        and all(one.stat == "count" for one in before.result.query.measures)
    )
    return bool(is_bare and new.has("which", "show") and is_a_count and counts_rows)


def _asks_where_they_are(before: Before, new: Request) -> bool:
    """ "In which pens?" after "how many died"."""
    query, old = before.result.query if before.result else None, before.request
    rest = new.without(
        "which", "in", "from", "and", "stop", *["count", "distinct"] * (new.opening == "in")
    )
    is_bare = replace(new, nouns=[], said=rest) == Request(opening=new.opening)
    is_above = len(new.nouns) == 1 and all(
        sense.layer != before.layer or sense.column
        for sense in getattr(new.nouns[0].tag, "senses", ())
    )
    were_some = query is not None and bool(query.where or query.places or query.period)
    is_plain = not (
        old.stats or old.rank or old.frame or old.has("share", "each", "by", *NEGATIVES)
    )
    return (
        is_bare
        and new.has("which", "count")
        and is_above
        and were_some
        and is_plain
        and not (query and query.group_by)
    )


def _picks_among_them(snapshot: Snapshot, before: Before, new: Request) -> bool:
    """ "Which one has the most cover?" after a list of some paddocks."""
    query = before.result.query if before.result else None
    was_counted = query and not query.group_by and [one.stat for one in query.measures] == ["count"]
    was_counted = was_counted and new.has("which_one")
    was_a_list = query and (query.having or was_counted or not query.measures) and not query.limit
    is_bare = all(is_quantity(snapshot, noun) or "rank" in noun.cues for noun in new.nouns)
    is_open = (
        new.has("which")
        and new.rank
        and not new.tests
        and all("rank" in noun.cues for noun in new.nouns)
        and new.has("have", "had", "be")
    )
    is_own = not any(names_a_thing(snapshot, test) for test in new.tests)
    return bool(
        was_a_list
        and is_bare
        and is_own
        and (new.has("which_one") or is_open)
        and before.request.tests
    )


def _ranked_by_the_last_figure(snapshot: Snapshot, old: Request, new: Request) -> Request | None:
    """ "Which pond most?" after "total feed in May"."""
    figures = [noun for noun in old.nouns if is_quantity(snapshot, noun)]
    rest = new.without("which", "what", "have", "had", "be", "was", "and", "stop")
    is_bare = replace(new, nouns=[], rank=None, said=rest) == Request(opening=new.opening)
    asks = len(new.nouns) == 1 and new.nouns[0].cues & {"which", "what"}
    is_open = new.rank and new.rank.scale in ("number", "amount") and not old.rank
    if not (is_bare and asks and is_open and len(figures) == 1) or is_quantity(
        snapshot, new.nouns[0]
    ):
        return None
    if any(names_a_thing(snapshot, test) for test in old.tests) or old.has("share", *NEGATIVES):
        return None
    nouns = [*new.nouns, Noun(figures[0].tag, frozenset({"rank"}), figures[0].stats)]
    said = old.without("count", "much", "each", "by", "what") | {"which": 0}
    return replace(old, nouns=nouns, rank=new.rank, said=said, opening=new.opening)


def _only_narrows(before: Before, new: Request) -> bool:
    """ "Morning readings only" """
    are_rows = all(
        isinstance(noun.tag, Name)
        and (
            noun.tag.sorts
            or any((s.layer, s.column) == (before.layer, None) for s in noun.tag.senses)
        )
        for noun in new.nouns
    )
    said = {singular(noun.tag.text.lower()) for noun in before.request.nouns}
    are_rows |= all(singular(noun.tag.text.lower()) in said for noun in new.nouns)
    asks = new.has(*ASKS, "what") or new.stats or new.rank
    return bool(
        (new.has("only", "leaving_out") or new.opening == "lacking")
        and new.nouns
        and are_rows
        and (new.spans or new.tests)
        and not asks
    )


def _of_the_last_measure(snapshot: Snapshot, before: Before, new: Request) -> Request:
    """ "Which of them are out of range" after "the pH of each pond" is about the pH."""
    measures = [
        noun.tag
        for noun in before.request.nouns
        if isinstance(noun.tag, Name) and is_quantity(snapshot, noun)
    ]
    if len(measures) != 1:
        return new
    tests = [
        replace(test, name=measures[0])
        if test.stat == UNRESOLVED
        and not test.name
        and has_any(test.text, sections()["own_limit"]["beside"])
        else test
        for test in new.tests
    ]
    return replace(new, tests=tests)


def _is_marked(request: Request) -> bool:
    is_tacked_on = request.opening == "for" and request.has("much") and not request.tests
    return request.has("also_this") or request.opening in ("and", "only") or is_tacked_on


def _leans_on_before(request: Request) -> bool:
    """Whether it cannot stand alone: "and in plot B?", "how many of those", "in tonnes"."""
    if request.has(*PRONOUNS) or any(place.is_open for place in request.places):
        return True
    if _is_marked(request) or request.opening == "now":
        asks = request.has(*ASKS) or request.stats or request.rank
        return not (asks and request.tests and request.nouns)
    if request.formulas:
        return not (request.tests or request.nouns)
    asks = request.has(*ASKS, "what") or request.rank
    if request.has("leaving_out") and not (asks or request.stats) and len(request.tests) == 1:
        return True
    if request.opening == "show" and not request.nouns and _excludes(request):
        return True  # "Show without the teak"
    return not asked_nouns(request) and not (request.tests and asks)


def _is_only_a_measure(snapshot: Snapshot, new: Request, old: Request) -> bool:
    """ "Height?" after "average diameter in plot A"."""
    if new.stats and old.tests and not (old.stats or old.rank or new.has("what", "all")):
        # "Average weight?" after "how many of them are steers"
        is_terse = replace(new, nouns=[], stats=[], said=new.without("stop", "and")) == Request(
            opening=new.opening
        )
        return is_terse and len(new.nouns) == 1 and is_quantity(snapshot, new.nouns[0])
    names = [[noun.tag for noun in one.nouns if is_quantity(snapshot, noun)] for one in (old, new)]
    if (new.stats or new.rank) and old.stats and old.tests and names[0] == names[1] and names[0]:
        # "What is the highest weight?" after "the average weight of the steers"
        rest = replace(
            new, nouns=[], stats=[], rank=None, said=new.without("stop", "what", "be", "was")
        )
        return len(new.nouns) == 1 and rest == Request(opening=new.opening)
    idle = ("stop", "and", "it", "them", "also_this") if old.stats and not old.rank else ("stop",)
    is_bare = replace(new, nouns=[], said=new.without(*idle)) == Request(opening=new.opening)
    are_measures = bool(new.nouns) and all(is_quantity(snapshot, noun) for noun in new.nouns)
    return is_bare and are_measures and any(is_quantity(snapshot, noun) for noun in old.nouns)


def _asks_whose_extreme(before: Before, new: Request) -> bool:
    """ "Which goat?" or "when was that?" after "the highest yield"."""
    query = before.result.query if before.result else None
    is_one = query and (query.measures or (query.limit == 1 and new.has("when") and not new.nouns))
    if query is None or query.group_by or not (is_one and before.request.rank):
        return False
    rest = new.without("which", "which_one", "when", "with", "it", "in", "stop", "and", *VERBS)
    is_bare = replace(new, nouns=[], said=rest) == Request(opening=new.opening)
    is_plural = any(isinstance(noun.tag, Name) and noun.tag.is_plural for noun in new.nouns)
    return is_bare and new.has("which", "when") and not is_plural


def _besides_who(request: Request) -> list[Noun]:
    """ "Who is its keeper" names one thing twice."""
    asks_who = len(request.nouns) > 1 and all(
        isinstance(noun.tag, Name) and noun.tag.meaning == "person" for noun in request.nouns[:1]
    )
    return request.nouns[asks_who:]


def _asks_of_the_one_found(before: Before, new: Request) -> bool:
    """ "Who was the driver?" after "which load was heaviest"."""
    query, asked = before.result.query if before.result else None, _besides_who(new)
    is_a_winner = query is not None and bool(query.group_by and query.limit)
    is_a_row = query is not None and not (query.group_by or query.measures)
    found_one = (
        (is_a_winner or is_a_row) and before.result is not None and before.result.row_count == 1
    )
    is_bare = replace(
        new, nouns=[], said=new.without("which", "what", "be", "was", "stop", "and")
    ) == Request(opening=new.opening)
    is_one = len(asked) == 1 and isinstance(asked[0].tag, Name) and not asked[0].tag.is_plural
    is_its = is_one and (
        new.has("which")
        or any(
            (is_a_winner or s.layer == before.layer) and s.column
            for s in getattr(asked[0].tag, "senses", ())
        )
    )
    return found_one and is_bare and is_its and new.has("be", "was", "which", "what")


def _asks_its_amount(snapshot: Snapshot, before: Before, new: Request) -> bool:
    """ "How many do we have on hand?" after "the dearest part"."""
    query = before.result.query if before.result else None
    found_one = query is not None and query.limit == 1 and not query.measures
    rest = new.without("count", "much", "have", "be", "stop", "and")
    is_bare = replace(new, nouns=[], said=rest) == Request(opening=new.opening)
    senses = [one for noun in new.nouns for one in getattr(noun.tag, "senses", ())]
    is_its = len(new.nouns) == 1 and all(one.column not in (None, CREATURES) for one in senses)
    is_its = (
        is_its
        and is_quantity(snapshot, new.nouns[0])
        and any(s.layer == before.layer for s in senses)
    )
    is_of_a_thing = not snapshot.tables[before.layer].log
    return found_one and is_bare and is_its and is_of_a_thing and new.has("count", "much")


def _counts_among_them(before: Before, new: Request) -> bool:
    """ "How many are cows?" after "how many cattle are in Orchard"."""
    verb_at = min((new.said[role] for role in VERBS if role in new.said), default=None)
    is_bare = bool(new.tests) and not (new.nouns or new.places or new.spans or new.has("also_this"))
    is_told = is_bare and verb_at is not None and verb_at < new.tests[0].start
    is_plain = bool(before.request.tests) and not (before.request.rank or before.request.stats)
    return is_told and is_plain and new.has("count", "share") and not new.has("in", "inside")


def _counts_their_kinds(snapshot: Snapshot, before: Before, new: Request) -> bool:
    """ "How many species?" after "how many trees of that family"."""
    is_bare = replace(new, nouns=[], said=new.without("count", "distinct", "stop")) == Request(
        opening=new.opening
    )
    tag = new.nouns[0].tag if len(new.nouns) == 1 else None
    layer = snapshot.tables[before.layer].layer
    columns = (
        layer.find(s.column or "") for s in getattr(tag, "senses", ()) if s.layer == layer.name
    )
    is_a_taxon = getattr(tag, "meaning", None) in TAXA or bool(
        snapshot.tables[before.layer].log and any(one and one.is_quantity for one in columns)
    )
    is_plain = bool(before.request.tests) and not (before.request.rank or before.request.stats)
    return is_bare and new.has("count") and is_a_taxon and is_plain


def _only_excludes(request: Request) -> bool:
    """ "Without the teak" is never a question by itself."""
    return _excludes(request) and not request.nouns and not request.has(*ASKS)


def _excludes(request: Request) -> bool:
    is_denied = request.has(*NEGATIVES) or any(test.negated for test in request.tests)
    return is_denied and (all(test.negated for test in request.tests) or len(request.tests) < 2)


def _refers_within(request: Request) -> bool:
    """ "Which ponds have tilapia in them" refers to its own noun."""
    at = request.said.get("it", request.said.get("them", 0))
    follows_a_noun = at > min((noun.tag.start for noun in request.nouns), default=at)
    return follows_a_noun and request.has("which") and not request.has("only")
