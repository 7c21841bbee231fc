"""The one judgement of whether a value is a secret, given its role and the way it is written."""

import re
from enum import Enum, auto

from recorder.secrets import lookalikes
from recorder.secrets.names import Role
from recorder.secrets.words import (
    NOISE,
    decoded,
    has_number,
    is_patterned,
    is_random,
    is_scrambled,
    is_uuid,
    spoken_share,
    words_of,
)
from tracestore.model.events import MARK

SHORTEST_KEY = 16  # `ollama` and `test-key` are also ordinary words
_ENOUGH = 300  # characters to judge by

_LONG_AND_MIXED = re.compile(r"(?=.*[a-z])(?=.*[A-Z])[A-Za-z0-9+/]{32,}=*")
_NUMBERED = re.compile(r"[A-Za-z_.]+\d")
_DUMMY_WORD = re.compile(r"example|sample|dummy|fake|mock|test|placeholder|invalid|expired")
# Words that their length or their letters would make seem to be passwords.
_ORDINARY = re.compile(
    r"(?i)elasticsearch|rabbitmq|postgresql|[a-z]{4,11}(?:tions?|ments?|ators?|ture|[ae]nce|ized|ity)"
)


class Form(Enum):
    """How a value is written, which decides what else it could be."""

    DATA = auto()  # in quotes, or where only data can stand
    SETTING = auto()  # bare, as in YAML; but a type or a variable can stand so too
    CODE = auto()  # bare, in what may be an expression
    PROSE = auto()  # merely next to the name


def is_secret(role: Role, value: str, form: Form) -> bool:
    """Whether `value` is to be hidden."""
    value = value[:_ENOUGH]
    if len(value) < 4 or MARK in value or lookalikes.is_stand_in(value) or _is_code(value, form):
        return False
    if role is Role.LOOKUP:
        return bool(_LONG_AND_MIXED.fullmatch(value)) and _is_generated(value, SHORTEST_KEY)
    if form is Form.PROSE and is_uuid(value):  # more often the id of a secret
        return False
    if role is Role.KEY or form is Form.PROSE:
        return _is_generated(value, 10 if role is Role.PASSWORD else SHORTEST_KEY)
    if _is_one_piece(value) and is_random(value):
        return role is Role.PASSWORD or len(value) >= 8
    if lookalikes.is_path_or_version(value) or (form is not Form.DATA and _is_name_in_code(value, role, form)):
        return False
    return not lookalikes.is_label(value) if role is Role.PASSWORD else _is_worded_credential(value, form)


def is_distinctive(value: str) -> bool:
    """Whether `value` is no ordinary word, name or number, so that it can be hidden wherever it stands."""
    if len(value) < 8 or _ORDINARY.fullmatch(value):
        return False
    if value.isdecimal():
        return not is_patterned(value)
    if has_number(value) or re.search(r"[^\w .:/-]", value) or (spoken_share(value) < 0.6 and is_random(value)):
        return True
    if len(words := words_of(value)) == 1:
        return len(value) >= 12
    return len(words) >= 3 and len(value) >= 16 and not lookalikes.is_of_code(value)


def _is_one_piece(value: str) -> bool:
    return value.isascii() and not any(map(str.isspace, value))


def _is_code(value: str, form: Form) -> bool:
    """Whether `value` only says how to get a secret. A generated password has brackets and dollars too."""
    if lookalikes.is_template(value) or (form is not Form.DATA and lookalikes.is_expression(value)):
        may_be_generated = form in (Form.DATA, Form.SETTING) and len(value) >= 10 and _is_one_piece(value)
        return not (may_be_generated and is_scrambled(value))
    return False


def _is_generated(value: str, shortest: int) -> bool:
    if ":" in (plain := decoded(value) or "") and plain.isascii() and plain[0] != "{":  # a user's name and password
        return True
    if len(value) < shortest or not _is_one_piece(value) or not re.search(NOISE, value):
        return False
    is_mostly_random = is_random(value) and (spoken_share(value) < 0.75 or value.isalnum())
    return is_mostly_random and not lookalikes.is_public_or_id(value)


def _is_name_in_code(value: str, role: Role, form: Form) -> bool:
    """Whether a bare value that is made of words is more likely a type or a variable than data."""
    if not lookalikes.is_identifier(value):
        return form is Form.CODE and not (has_number(value) and len(value) >= 6)
    if "_" in value and (form is Form.CODE or value.isupper() or (value.count("_") == 1 and not has_number(value))):
        return True
    if has_number(value):
        is_numbered_name = len(value) < 6 or (bool(_NUMBERED.fullmatch(value)) and lookalikes.is_of_code(value))
        return is_numbered_name and (form is Form.CODE or role is not Role.PASSWORD)
    return form is Form.CODE or not value[0].isalpha() or lookalikes.is_of_code(value)


def _is_worded_credential(value: str, form: Form) -> bool:
    """Whether a token or a key that is made of words is one that a person chose, and not for a test."""
    if len(value) < 8 or not _is_one_piece(value) or value.count(".") > 1:
        return False
    if any(map(_DUMMY_WORD.fullmatch, words_of(value))) or (value.isdecimal() and form is not Form.DATA):
        return False
    return has_number(value) or (value.isalpha() and value.islower() and is_distinctive(value))
