"""The `trace init` command."""

from tracecli.commands import options
from tracecli.output import tables, terminal
from tracecli.output.terminal import safe


def init(style: options.ReportFormat = "text") -> None:
    """Set up evals/ with one case that runs, and a store that is meant to be committed."""
    from replay.cases.scaffold import initialise
    from tracestore.config.project import Project

    project = Project.find()
    files = initialise(project)
    if style == "json":
        report = {
            "written": [name for name in files if files[name]],
            "kept": [name for name in files if not files[name]],
        }
        terminal.emit([tables.to_json({"root": project.root, **report}, indent=2)])
        return
    terminal.emit(safe(f"{'wrote' if is_new else 'kept '}  {name}") for name, is_new in files.items())
    steps = "`trace record --scripted evals/look-around.yaml` needs no key; without --scripted it uses your model"
    terminal.note(
        f"\nNext, in {project.root}: {steps}.\nTraces hold whole sessions, so read them before you commit them."
    )
