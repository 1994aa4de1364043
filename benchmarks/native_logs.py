"""Imports hosts' own logs, and compares the stored calls and tokens with an independent count.

    uv run python -m benchmarks.native_logs FOLDER

FOLDER has a subfolder for each format: claude-code, codex, atif and mini-swe-agent. The count
shares no code with the readers, and takes a log's own totals wherever it has them.
"""

import gzip
import json
import sys
import tempfile
from pathlib import Path

from benchmarks.harness import database
from monitor.trajectories.files import Reporter, read_events


def count_claude_code(records):
    messages = [record["message"] for record in records if "message" in record]
    blocks = [b for each in messages if isinstance(each["content"], list) for b in each["content"]]
    final = {each["id"]: each["usage"] for each in messages if "usage" in each}
    names = ("input", "output", "cache_read_input", "cache_creation_input")
    tokens = (sum(usage[f"{name}_tokens"] for usage in final.values()) for name in names)
    return sum(block["type"] == "tool_result" for block in blocks), *tokens


def count_codex(records):
    payloads = [record["payload"] for record in records]
    total = [each["info"] for each in payloads if each.get("info")][-1]["total_token_usage"]
    calls = sum(each.get("type", "").endswith("_call_output") for each in payloads)
    cached = total["cached_input_tokens"]
    return calls, total["input_tokens"] - cached, total["output_tokens"], cached, 0


def count_atif(records):
    steps, total = records[0]["steps"], records[0]["final_metrics"]
    calls = sum(len(step.get("observation", {}).get("results", [])) for step in steps)
    cached, written = (
        total["total_cached_tokens"],
        total["extra"]["total_cache_creation_input_tokens"],
    )
    fresh = total["total_prompt_tokens"] - cached - written
    return calls, fresh, total["total_completion_tokens"], cached, written


def count_mini_swe_agent(records):
    replies = [each for each in records[0]["messages"] if each["role"] == "assistant"]
    usages = [reply["extra"]["response"]["usage"] for reply in replies]
    cached = sum(usage["prompt_tokens_details"]["cached_tokens"] for usage in usages)
    fresh = sum(usage["prompt_tokens"] for usage in usages) - cached
    calls = sum(reply["content"].count("```bash") == 1 for reply in replies)
    return calls, fresh, sum(usage["completion_tokens"] for usage in usages), cached, 0


COUNTS = {
    "claude-code": count_claude_code,
    "codex": count_codex,
    "atif": count_atif,
    "mini-swe-agent": count_mini_swe_agent,
}


def resaved(data, records):
    def dumped(**options):
        return "\n".join(json.dumps(record, **options) for record in records).encode()

    return {
        "BOM": b"\xef\xbb\xbf" + data,
        "CRLF": data.replace(b"\n", b"\r\n"),
        "blank lines": b"\n" + data.replace(b"\n", b"\n\n"),
        "gzip": gzip.compress(data),
        "sorted keys": dumped(sort_keys=True, separators=(",", ":")),
        "indented": dumped(indent=4, ensure_ascii=False),
    }


def stored(project, data):
    """The project's calls and tokens after importing `data`, and the events that this added."""
    from monitor.trajectories.importing import events_import

    with tempfile.NamedTemporaryFile() as file:
        Path(file.name).write_bytes(data)
        totals = events_import(
            project=project, events=read_events(Path(file.name), Reporter(print))
        )
    session = project.sessions.get()
    return (session.steps, *session.tokens), totals.accepted


def check(path):
    from monitor.accounts.projects import project_create

    data = path.read_bytes()
    records = (
        [json.loads(data)] if path.suffix == ".json" else [*map(json.loads, data.splitlines())]
    )
    expected = COUNTS[path.parent.name](records)
    name = f"{path.parent.name}/{path.name}"
    original = project_create(name=name)
    found, events = stored(original, data)
    variants = resaved(data, records)
    same = sum(
        stored(project_create(name=f"{name} {change}"), variant) == (found, events)
        and stored(original, variant) == (found, 0)
        for change, variant in variants.items()
    )
    verdict = "equal to the count" if found == expected else f"MISSED, counted {expected}"
    print(f"{name}: {found} {verdict}; {same} of {len(variants)} re-saved copies agree")
    return found == expected and same == len(variants)


def main(folder):
    print("(calls, input, output, cache read, cache write)")
    with database():
        results = [check(path) for path in sorted(Path(folder).glob("*/*"))]
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
