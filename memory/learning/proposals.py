from memory.learning.questions import question_accept
from memory.learning.rules import rule_accept
from memory.learning.telling import tip_accept
from memory.proposals.inbox import Handling, register
from memory.proposals.models import ProposalKind

# Lessons and questions become lens entries, and one run makes every kind, so they share its lock.
register(ProposalKind.RULE, Handling("lens", rule_accept))
register(ProposalKind.TIP, Handling("lens", tip_accept))
register(ProposalKind.QUESTION, Handling("lens", question_accept))
