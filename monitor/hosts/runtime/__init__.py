"""What runs inside a command hook of Claude Code, Codex, Copilot or Gemini CLI.

An agent waits for a fresh interpreter to import this after every tool call. So it uses the standard
library alone, and leaves out the slow parts of that: typing, re, json, socket and pathlib.
"""
