"""`cogneti lens`, which takes the arguments of the original `metacognition.py`."""

import typer

from cogneti_web.cli.lens import entries, files, reading

app = typer.Typer(no_args_is_help=True, help="Keep the lessons that shape an agent's next task.")
for module in (entries, reading, files):
    app.add_typer(module.app)
app.add_typer(entries.curiosity, name="curiosity")
