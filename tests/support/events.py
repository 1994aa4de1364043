"""Events without their `session`, which whoever sends them adds."""


def call(tool, args=None, output="", ok=True, **more):
    return {"type": "tool_call", "tool": tool, "args": args, "output": output, "ok": ok, **more}


def shell(command, output="", ok=True, **more):
    return call("bash", {"command": command}, output, ok, **more)


def read(path, output=None, **args):
    return call("read", {"path": path, **args}, output or f"the text of {path} {args}")


def edit(path, old, new):
    return call("edit", {"path": path, "old_string": old, "new_string": new}, "Edited.")


def start(**details):
    return {"type": "session_start", **details}


def prompt(text, **more):
    return {"type": "prompt", "text": text, **more}


def message(text):
    return {"type": "message", "text": text}


def usage(input_tokens, output_tokens=0, **more):
    return {"type": "usage", "input_tokens": input_tokens, "output_tokens": output_tokens, **more}


def approval(status, command):
    return {"type": "approval", "status": status, "tool": "bash", "args": {"command": command}}


STOP = {"type": "stop"}
INTERRUPT = {"type": "interrupt"}
END = {"type": "session_end"}
COMPACTION = {"type": "compaction"}
FAILING = shell("make deploy", "Error: connection refused", ok=False)
LOOP = [FAILING] * 3  # Just enough for one reflection.


def healthy(steps, first=0):
    return [read(f"src/module_{number}.py") for number in range(first, first + steps)]
