"""The turns of a case, sent to a live agent one after another."""

from recorder.drivers.base import AgentSession, Progress, StartContext, TurnRequest
from recorder.drivers.ending import AgentLostError, Ending
from recorder.drivers.job import Job
from recorder.drivers.recording import Recording
from recorder.drivers.workspace import Workspace
from recorder.process.signals import StoppedError
from tracestore.cases.notes import skipped_note
from tracestore.errors import AgentError


def play(
    job: Job,
    session: AgentSession,
    workspace: Workspace,
    context: StartContext,
    recording: Recording,
    progress: Progress,
) -> Ending:
    """Send the case's prompts until one does not complete, and return how the last one ended.

    A prompt that is skipped keeps its number, so each later one still gets its own turn of the script.
    """
    turns, endpoints = job.case.turns, context.endpoints
    try:
        for number, turn in enumerate(turns, 1):
            context.stop.check()
            if turn.only_if_asked and not ((trace := recording.trace()) and job.asked_for_approval(trace)):
                recording.add_event(**skipped_note(number))
                continue
            progress(heading := f"turn {number}/{len(turns)}")
            text, attachments = turn.text, []
            if number == 1:
                text += job.delegation_request
                attachments = [workspace.counterpart(file) for file in job.attachments]
            else:
                context.stop.sleep(turn.delay_ms / 1000)
            endpoints.begin_turn(number)
            on_tool = prefixed(f"{heading}, ", progress)
            ending = session.send(TurnRequest(text, attachments, job.timeout / 1000, on_tool, endpoints.early_ending))
            if early := endpoints.early_ending():
                return early
            if ending.outcome != "completed":
                # A refusal that is played back says nothing about the other jobs.
                problem = None if job.playback else ending.problem
                return ending._replace(reason=f"turn {number}: {ending.reason}", problem=problem)
    except StoppedError:
        return Ending("interrupted", "stopped by a signal")
    except AgentError as error:
        return Ending("error", error.reason if isinstance(error, AgentLostError) else error.cause, error)
    return Ending()


def prefixed(heading: str, progress: Progress) -> Progress:
    """Return a `progress` that puts `heading` before each activity."""
    return lambda activity: progress(heading + activity)
