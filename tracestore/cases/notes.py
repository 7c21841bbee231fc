"""What the recorder notes about a case in its trace: events of the kind `other`, known by a key of their `extra`."""

import hashlib


def command_key(command: str) -> str:
    """The value of `postcondition` in a command's result. The line itself may be stored with a secret hidden."""
    return hashlib.sha256(command.strip().encode()).hexdigest()[:16]
