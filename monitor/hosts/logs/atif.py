"""The Agent Trajectory Interchange Format, which Harbor and Terminal-Bench write."""

import re
from hashlib import blake2b

from monitor.engine.ledger import Tokens
from monitor.hosts.logs.reader import Reader, split_prompt, unknown
from monitor.hosts.runtime.claude_records import INTERRUPTED, billing, is_hosts
from monitor.lib.record import Record, unpacked

_ERROR_FLAGS = ("extra.tool_result_is_error", "extra.is_error", "extra.metadata.is_error")
# Harbor repeats a result under these labels, which would make all errors end alike.
_APPENDIX = re.compile(r"\n\n\[(?:stdout\]\n|stderr\]\n|metadata\] |error\] tool reported)")


class Atif(Reader):
    name = "atif"
    _segment = ""
    _has_answered = False  # The latest step is a reply that calls nothing.

    @staticmethod
    def recognises(record: Record) -> bool:
        return record.keyword("schema_version").startswith("atif") or (
            record.fields.keys() >= {"schema_version", "agent", "steps"}
        )

    def read(self, record: Record) -> None:
        self._trajectory(record, record.text("session_id", "trajectory_id") or _named(record))

    def _trajectory(self, trajectory: Record, session: str, parent: str = "") -> None:
        self.session, self.time = session, None
        model = trajectory.text("agent.model_name")
        self.describe(host=trajectory.text("agent.name"), model=model, parent=parent)
        # A run that is continued in another file keeps its session, but numbers its steps anew.
        segment = trajectory.text("trajectory_id", "agent.extra.continuation_index")
        self._segment = segment and f"{segment}:"
        is_metered = False
        for number, fields in enumerate(trajectory.items("steps"), 1):
            with self.item(f"step {number}"):
                step = Record(fields)
                is_metered |= any(_tokens(step.record("metrics")))
                if not step.flag("is_copied_context"):
                    self._step(step, model)
        if self._has_answered:
            self.stop()
        children = trajectory.records("subagent_trajectories")
        if not (is_metered or children):  # The totals may include those of subagents.
            self.usage(
                f"{self._segment}total",
                _tokens(trajectory.record("final_metrics"), "total_"),
                model,
            )
        for number, child in enumerate(children, 1):
            name = child.text("trajectory_id") or number
            self._trajectory(child, f"{session}:{name}", parent=session)

    def _step(self, step: Record, model: str) -> None:
        self.time = step.time("timestamp")
        self.move(step.text("extra.cwd"), "")
        source, text = step.keyword("source"), step.prose("message")
        calls = step.records("tool_calls")
        if source == "user" and text.startswith(INTERRUPTED):
            self.interrupt()
        elif source == "user":
            if self._has_answered:
                self.stop()
            self.prompt(text, "host" if is_hosts(text, None, is_scheduled=False) else None)
        elif source in ("agent", "assistant"):
            # Converters fill the required message of a bare call with "Executed TOOL ID".
            self.message("" if calls and text.startswith("Executed ") else text)
            reply = self.unique(f"{self._segment}step-{step.text('step_id')}")
            metrics = step.record("metrics")
            self.usage(
                reply,
                _tokens(metrics),
                step.text("model_name") or model,
                **billing(metrics.record("extra").fields),
            )
        elif source != "system":
            raise unknown(source)
        self._calls(step, calls)
        self._has_answered = source in ("agent", "assistant") and not calls

    def _calls(self, step: Record, calls: list[Record]) -> None:
        results = step.records("observation.results")
        named = [result for result in results if result.get("source_call_id")]
        unnamed = [result for result in results if not result.get("source_call_id")]
        # Results that name no call go to the last ones: a terminal is read once, after them all.
        answers: list[Record] = []
        for call in reversed(calls):
            call_id = call.text("tool_call_id")
            own = [result for result in named if result.text("source_call_id") == call_id]
            if own:
                named.remove(own[-1])
            answers.insert(0, own[-1] if own else unnamed.pop() if unnamed else Record({}))
        for result in named:  # These answer an earlier step.
            with self.item(f"step {step.text('step_id')}"):
                self._end(result.text("source_call_id"), result, step)
        batch = self.unique(f"{self._segment}batch")
        for call, answer in zip(calls, answers, strict=True):
            call_id, args = call.text("tool_call_id"), unpacked(call.get("arguments"))
            self.call_began(self._segment + call_id, call.text("function_name"), args, batch)
            if any(answers):
                self._end(call_id, answer, step)

    def _end(self, call: str, result: Record, step: Record) -> None:
        failed = result.flag(*_ERROR_FLAGS)
        if failed is None and len(step.items("tool_calls")) <= 1:
            failed = step.flag(*_ERROR_FLAGS)
        ok = None if failed is None else not failed
        if isinstance(output := result.output("content"), str):
            output = _APPENDIX.split(output, maxsplit=1)[0]
        self.call_ended(self._segment + call, output, ok)


def _tokens(metrics: Record, prefix: str = "") -> Tokens:
    return split_prompt(
        metrics.count(f"{prefix}prompt_tokens"),
        metrics.count(f"{prefix}completion_tokens"),
        metrics.count(f"{prefix}cached_tokens"),
        metrics.count(
            *(f"extra.{prefix}cache_{how}_input_tokens" for how in ("creation", "write"))
        ),
    )


def _named(trajectory: Record) -> str:
    opening = ascii(trajectory.items("steps")[:3])
    return f"atif-{blake2b(opening.encode(), digest_size=6).hexdigest()}"
