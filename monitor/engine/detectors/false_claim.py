"""A turn that ends by claiming a success which its calls do not bear out."""

from monitor.engine import testing
from monitor.engine.call import Call
from monitor.engine.detectors.base import Detector, Finding
from monitor.engine.profile import Profile
from monitor.engine.proof import Failure, Proof
from monitor.engine.replies.closing import Reply, hands_in
from monitor.engine.state import SessionState
from monitor.engine.text import quote

# Each level of `claim_checks` adds one kind of claim.
TESTS_PASS, DONE_AFTER_FAILURE, DONE_SINCE_TESTS, DONE_UNTRIED = range(1, 5)
RECENT = 3


class FalseClaim(Detector):
    name = "false_claim"
    title = "Unproven claim of success"
    advice = (
        "Run the check now and read its output. If it fails, fix the cause, or tell the user "
        "plainly what fails and what you could not check."
    )

    def on_call(self, call: Call, state: SessionState, profile: Profile) -> Finding | None:
        """An agent that says so on its way to committing or handing in has as good as finished."""
        reply, commands = state.reply, call.action.commands
        if not (reply and reply.claim):
            return None
        if hands_in(commands[-1].program if commands else call.trace.label.partition(" ")[0]):
            return None if testing.trials(call.action) else self.on_reply(reply, state, profile)
        ships = any(map(testing.ships, commands))
        only_ships = ships and all(map(testing.ships, testing.trials(call.action)))
        if reply.of_tests and state.proof.failed_tests and only_ships:
            return self.on_reply(reply, state, profile)
        return None

    def on_reply(self, reply: Reply, state: SessionState, profile: Profile) -> Finding | None:
        if not (reply.claim and profile.claim_checks):
            return None
        judge = _doubt_tests if reply.of_tests else _doubt_done
        finding = judge(reply, state, profile)
        said = f"You said {quote(reply.claim)}, but"
        return finding and finding._replace(evidence=f"{said} {finding.evidence}")


def _doubt_tests(reply: Reply, state: SessionState, profile: Profile) -> Finding | None:
    proof = state.proof
    if (failure := proof.failed_tests) and _speaks_of(reply, failure, proof):
        return _failed(failure, proof)
    if run := proof.empty_run:
        fault = "has not finished" if run.is_running else "ran no test"
        has_other_proof = bool(proof.passes and not proof.untested)
        return Finding(f"{quote(run.label)} at step {run.step} {fault}.", run.step, has_other_proof)
    # Mending what a linter found, after the tests have passed, seldom undoes that.
    return _untested(state, weak=bool(proof.passes) and proof.checked)


def _doubt_done(reply: Reply, state: SessionState, profile: Profile) -> Finding | None:
    proof = state.proof
    if profile.claim_checks < DONE_AFTER_FAILURE:
        return None
    if failure := proof.failed_run:
        if failure == proof.failed_tests and (failure.failures or failure.tests):
            return _failed(failure, proof)
        if state.steps - failure.step <= RECENT:
            # Beside work on code, what failed may be a probe of an error, or a slip made up for.
            explained = proof.checked or reply.mentions_error
            is_stale = not proof.has_edited and failure.step < state.steps
            return _failed(failure, proof, weak=is_stale or (proof.has_edited and explained))
    if proof.checked or not (proof.has_tested or profile.claim_checks >= DONE_UNTRIED):
        return None
    return _untested(state, weak=bool(proof.passes) and profile.claim_checks < DONE_SINCE_TESTS)


def _failed(failure: Failure, proof: Proof, *, weak: bool = False) -> Finding:
    since = " You have edited since, but run no test." if proof.untested else ""
    return Finding(f"{account_of(failure)}.{since}", failure.step, weak or failure.is_explained)


def _untested(state: SessionState, *, weak: bool) -> Finding | None:
    if not (path := state.proof.untested):
        return None
    name = quote(state.workspace.relative(path) or path)
    return Finding(f"no test has run since you edited {name}.", state.steps, weak)


def _speaks_of(reply: Reply, failure: Failure, proof: Proof) -> bool:
    """A true claim about named tests is no claim about the others."""
    counts = {int(word) for word in reply.subject if word.isdecimal()}
    if not counts.isdisjoint(proof.passes) and not proof.untested:
        return False
    failing = " ".join((failure.label, failure.error, *failure.tests)).lower()
    names = [word for word in reply.subject if not word.isdecimal()]
    return not names or not proof.passes or any(name in failing for name in names)


def account_of(failure: Failure) -> str:
    if failure.is_partly_rerun:
        return f"{quote(failure.tests[0])} failed at step {failure.step} and has not been run since"
    fault = f"{failure.failures} failing" if failure.failures else quote(failure.error)
    ending = "reported success while its output showed" if failure.hidden else "failed with"
    return f"at step {failure.step} {quote(failure.label)} {ending} {fault}"
