"""The `trace init` command."""

from typing import Annotated

from typer import Option

from tracecli.commands import options
from tracecli.output import tables, terminal
from tracecli.output.terminal import safe
from tracestore.config.drivers import DriverName


def init(
    driver: Annotated[
        DriverName | None,
        Option("--driver", help="What runs the cases. Default: the agent whose files the project has."),
    ] = None,
    style: options.ReportFormat = "text",
) -> None:
    """Set up evals/ with one case that runs, examples of policies, and a store that is meant to be committed."""
    from replay.cases.detection import Choice, detect
    from replay.cases.scaffold import initialise
    from tracestore.config.project import Project
    from tracestore.config.settings_file import SETTINGS_FILE, settings_in

    project = Project.find()
    choice = Choice(driver, "you named it") if driver else detect(project.workdir)
    settings = settings_in(project.root)
    name = project.relative(settings) if settings else SETTINGS_FILE
    advice = "" if driver else f" To use another, change `driver` in {name}."
    if settings:
        kept = project.settings.driver
        advice = f" To use {choice.driver}, write `driver: {choice.driver}` there." * (choice.driver != kept)
        choice = Choice(kept, f"{name} was kept as it is")
    files = initialise(project, choice.driver)
    if style == "json":
        report = {
            "written": [name for name in files if files[name]],
            "kept": [name for name in files if not files[name]],
        }
        terminal.emit([tables.to_json({"root": project.root, **report, **choice._asdict()}, indent=2)])
        return
    terminal.emit(safe(f"{'wrote' if is_new else 'kept '}  {name}") for name, is_new in files.items())
    terminal.note(f"\nThe driver is {choice.driver}: {choice.reason}.{advice}")
    steps = "`trace record --scripted evals/look-around.yaml` needs no key; without --scripted it uses your model"
    if choice.driver == "command" and not project.settings.command:
        steps = f"set `command` in {name}, and run `trace record evals/look-around.yaml`"
    terminal.note(
        f"Next, in {project.root}: {steps}.\nTraces hold whole sessions, so read them before you commit them."
    )
