"""What the recorder notes about a case in its trace. Each note is the fields of an event of the kind `other`."""

import hashlib

from tracestore.model.events import Json

_COMMAND, _SKIPPED = HEADINGS = ("postcondition: ", "skipped prompt ")


def command_key(command: str) -> str:
    """What a command's result is known by. The line itself may be stored with a secret hidden."""
    return hashlib.sha256(command.strip().encode()).hexdigest()[:16]


def command_note(command: str) -> Json:
    """The note that a command of `postConditions` ran, to which its result is added."""
    return {"kind": "other", "text": _COMMAND + command, "extra": {"postcondition": command_key(command)}}


def skipped_note(number: int) -> Json:
    """The note that a prompt with `onlyIfAsked` was not sent."""
    text = f"{_SKIPPED}{number}: the agent had not asked for approval"
    return {"kind": "other", "text": text, "extra": {"skipped_prompt": number}}
