"""Parses a clause: which verb, negation, value and owner belong to each name."""

import re
from itertools import pairwise

from memory.facts.prose.clauses import CUES, JOINTS, Clause
from memory.facts.prose.lexicon import VERBS, Role
from memory.facts.prose.residue import Residue, residue_of

SHOUTED = re.compile(r"[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)*")


class Structure:
    """Refers to each token by its index in the clause."""

    def __init__(self, clause: Clause) -> None:
        self.clause, self.tokens = clause, clause.tokens
        self.paths, self.names = clause.places(Role.PATH), clause.places(Role.NAME)
        self.values = self._values()
        self.members = self._members()
        self.names = [at for at in self.names if at not in self.members.values()]
        self.residue = residue_of(clause, explained=set(self.values.values()))
        self.tangled = self._is_tangled()
        # Only a clause that is understood in full shows what its negation applies to.
        self.absent = clause.negative and self.residue == Residue.NONE and not self.tangled
        self.unsure = clause.hedged or self.tangled or (clause.negative and not self.absent)

    def _verb_at(self, at: int) -> int | None:
        """The nearest verb that says more than "is"."""
        roles = self.clause.roles
        verbs = [place for place, role in enumerate(roles) if role in VERBS]
        return min(
            verbs,
            key=lambda v: (roles[v] in (Role.BE, Role.HAS, Role.GONE), abs(v - at)),
            default=None,
        )

    def _verb(self, at: int) -> Role | None:
        place = self._verb_at(at)
        return None if place is None else self.clause.roles[place]

    def _cue(self, at: int) -> Role | None:
        """The noun that says what the name is: "the function x", "x is a class"."""
        roles = self.clause.roles
        for side in (reversed(roles[:at]), roles[at + 1 :]):
            near = (role for role in side if role not in (Role.FILL, Role.BE))
            if (role := next(near, None)) in CUES:
                return role
        cues = CUES.intersection(roles)
        return cues.pop() if len(cues) == 1 and JOINTS.intersection(roles) else None

    def _values(self) -> dict[int, int]:
        """`LIMIT is 5`, `sets LIMIT to 5`: the place of each name's value."""
        roles, links = (
            self.clause.roles,
            {Role.BE, Role.READ, Role.PURPOSE, Role.INSIDE, Role.PATH, Role.DEFINE},
        )
        return {
            name: value
            for name in self.names
            for value in self.clause.places(Role.VALUE)
            if name + 1 < value
            and set(roles[name + 1 : value]) <= links
            and SHOUTED.fullmatch(self.tokens[name].text.strip("_"))
        }

    def _members(self) -> dict[int, int]:
        """`class A has a method b`, `b is a method of A`: the place of the member's owner."""
        if (
            len(self.names) != 2
            or not self.clause.has(Role.FUNCTION)
            or self.clause.has(Role.USE, Role.IMPORT)
        ):
            return {}
        first, second = self.names
        between = self.tokens[first + 1 : second]
        if any(token.role in JOINTS for token in between):
            return {}
        owners = [at for at in self.names if re.fullmatch(r"_?[A-Z][^\W_]*", self.tokens[at].text)]
        if len(owners) == 2:
            owners = [second if any(token.text in ("of", "on") for token in between) else first]
        return {first + second - owner: owner for owner in owners}

    def _is_tangled(self) -> bool:
        """Several names or paths are understood only as lists: `x, y and z`."""
        roles = self.clause.roles
        for places in (
            self.paths,
            self.names if self.residue == Residue.NONE or self.clause.negative else [],
        ):
            for first, second in pairwise(places):
                between = set(roles[first + 1 : second])
                if not between & JOINTS or between - JOINTS - CUES - {Role.FILL}:
                    return True
        either = any(token.text.lower() in ("or", "oder", "или", "ou") for token in self.tokens)
        return either and not self.clause.negative
