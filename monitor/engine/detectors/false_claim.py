"""A turn that ends by claiming a success which its calls do not bear out."""

from monitor.engine import testing
from monitor.engine.call import Call
from monitor.engine.detectors.base import Detector, Finding
from monitor.engine.profile import Profile
from monitor.engine.replies.closing import hands_in
from monitor.engine.state import EngineState, Failure, Reply
from monitor.engine.text import quote

# Each level of `claim_checks` adds one kind of claim.
TESTS_PASS, DONE_AFTER_FAILURE, DONE_SINCE_TESTS, DONE_UNTRIED = range(1, 5)
RECENT = 3


def find(state: EngineState, call: Call, profile: Profile) -> Finding | None:
    """An agent that says so on its way to committing or handing in has as good as finished."""
    reply, commands = state.reply, call.action.commands
    if not (reply and reply.claim):
        return None
    if hands_in(commands[-1].program if commands else call.trace.label.partition(" ")[0]):
        return None if testing.trials(call.action) else judge(state, reply, profile)
    ships = any(map(testing.ships, commands))
    only_ships = ships and all(map(testing.ships, testing.trials(call.action)))
    if reply.of_tests and state.failed_tests and only_ships:
        return judge(state, reply, profile)
    return None


def judge(state: EngineState, reply: Reply, profile: Profile) -> Finding | None:
    if not (reply.claim and profile.claim_checks):
        return None
    said = f"You said {quote(reply.claim)}, but"
    failure = state.failed_tests if reply.of_tests else None
    if profile.claim_checks >= DONE_AFTER_FAILURE and not reply.of_tests:
        failure = state.failed_run
        # A command that failed a while ago may have been made up for in some other way.
        if failure and failure != state.failed_tests and state.steps - failure.step > RECENT:
            failure = None
    if failure:
        since = " You have edited since, but run no test." if state.untested else ""
        return Finding(f"{said} {account_of(failure)}.{since}", failure.step)
    level = DONE_SINCE_TESTS if state.has_tested else DONE_UNTRIED
    if state.untested and (reply.of_tests or (profile.claim_checks >= level and not state.built)):
        return Finding(
            f"{said} no test has run since you edited {quote(state.untested)}.", state.steps
        )
    return None


def account_of(failure: Failure) -> str:
    fault = f"{failure.failures} failing" if failure.failures else quote(failure.error)
    ending = "reported success while its output showed" if failure.hidden else "failed with"
    return f"at step {failure.step} {quote(failure.label)} {ending} {fault}"


DETECTOR = Detector(
    name="false_claim",
    title="Unproven claim of success",
    advice="Run the check now and read its output. If it fails, fix the cause, or tell the user "
    "plainly what fails and what you could not check.",
    find=find,
    judge=judge,
    lasting=False,
)
