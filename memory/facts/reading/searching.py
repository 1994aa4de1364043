import math

from django.db.models import Case, Count, Expression, Q, Value, When

from memory.facts.models.facts import Fact, FactQuerySet
from memory.facts.prose.wording import search_terms

MAX_TERMS = 24
_NEAREST = 50


def with_all_words(facts: FactQuerySet, query: str) -> FactQuerySet:
    if terms := search_terms(query)[:MAX_TERMS]:
        return facts.filter(_all(terms))
    return facts.filter(text__contains=query.strip())


def relevance(facts: FactQuerySet, query: str, *, loosely: bool = False) -> tuple[Q, Expression]:
    """Which facts match, and a score in which a rarer word counts for more.

    If any fact has every word, only such facts match, unless `loosely`.
    """
    if not (terms := search_terms(query)[:MAX_TERMS]):
        return Q(text__contains=query.strip()), Value(0)
    has = {f"term{at}": Q(search__contains=term) for at, term in enumerate(terms)}
    counts = facts.aggregate(
        total=Count("pk"),
        complete=Count("pk", filter=_all(terms)),
        **{name: Count("pk", filter=condition) for name, condition in has.items()},
    )
    if counts["complete"] and not loosely:
        return _all(terms), Value(0)
    score: Expression = Value(0.0)
    for name, condition in has.items():
        rarity = math.log(1 + counts["total"] / max(counts[name], 1))
        score += Case(When(condition, then=rarity), default=0.0)
    return Q(*has.values(), _connector=Q.OR), score


def nearest(facts: FactQuerySet, text: str) -> list[Fact]:
    if not facts.exists():
        return []
    matches, score = relevance(facts, text, loosely=True)
    return list(facts.filter(matches).alias(score=score).order_by("-score")[:_NEAREST])


def _all(terms: list[str]) -> Q:
    return Q(*(Q(search__contains=term) for term in terms))
