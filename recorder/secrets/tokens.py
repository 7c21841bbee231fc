"""Keys and tokens that are known by how they begin, whole or cut short."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from recorder.secrets.finder import Find, Finder
from recorder.secrets.lookalikes import is_example
from recorder.secrets.words import NOISE, is_random

_ALNUM, _HEX, _UPPER = "A-Za-z0-9", "A-Fa-f0-9", "A-Z0-9"
_URL_SAFE, _BASE64, _DOTTED = "A-Za-z0-9_-", "A-Za-z0-9+/=", "A-Za-z0-9_.=-"
_DOT_AND_HEX = r"\.\d*[a-f][a-f0-9]{6}"
_LEAST_AT_THE_END, _LEAST_ELSEWHERE = 4, 16  # characters of a token that is cut short


class Shape(NamedTuple):
    """A format of token: a pattern of its `start`, and then `least` or more characters of an `alphabet`.

    A start that ordinary names have too is not `telling`, and what follows it must be random. `hint` is a plain
    part of a token whose `start` has to count characters.
    """

    kind: str
    start: str
    alphabet: str
    least: int
    telling: bool = True
    hint: str = ""


SHAPES = (
    # Models
    Shape("api-key", r"sk-(?:ant-(?:[a-z]{3,5}\d\d-)?|proj-|svcacct-|admin-|or-(?:v1-)?|lf-)", _URL_SAFE, 20),
    Shape("api-key", r"sk-", _ALNUM, 20),
    Shape("api-key", r"xai-|gsk_|pplx-|hf_|r8_|api_org_|csk-|tvly-(?:dev-|prod-)?", _ALNUM, 30, telling=False),
    Shape("api-key", r"nvapi-|lsv2_(?:pt|sk)_|pcsk_", _URL_SAFE, 30, telling=False),
    # Clouds
    Shape("api-key", r"AKIA", _UPPER, 16),
    Shape("api-key", r"ASIA|ABIA|ACCA|A3T", _UPPER, 16, telling=False),
    Shape("api-key", r"ABSK|bedrock-api-key-YmVk|ZXlKaGJHY2lPaU", _BASE64, 40, telling=False),
    Shape("api-key", r"AIza", _URL_SAFE, 35),
    Shape("api-key", r"GOCSPX-|HRKU-|sb_secret_|tk-us-|tskey-[a-z]{3,8}-", _URL_SAFE, 24, telling=False),
    Shape("api-key", r"LTAI", _ALNUM, 20, telling=False),
    Shape("token", r"ya29\.", _DOTTED, 30),
    Shape("token", r"1//0|sha256~|fo1_|hv[sbr]\.", _URL_SAFE, 24, telling=False),
    Shape("token", r"do[opr]_v1_|dapi|sbp_|pul-|sntryu_|rubygems_|shp(?:at|ca|pa|ss)_|bkua_", _HEX, 32),
    Shape("token", r"v1\.0-[a-f0-9]{24}-", _HEX, 64, hint=r"\.0-[a-f0-9]{4}"),
    Shape("token", r"pat[A-Za-z0-9]{14}\.", _HEX, 64, hint=_DOT_AND_HEX),
    Shape("token", r"fm(?:1[ar]|2)_|glc_|ops_eyJ|eyJrIjoi", _BASE64, 32, telling=False),
    Shape(
        "token", r"pscale_(?:tkn|pw|oauth)_|dp\.(?:pt|st|sa|ct)\.|dt0c01\.|atlasv1\.|fio-u-", _DOTTED, 32, telling=False
    ),
    # Code and packages
    Shape("token", r"gh[pousr]_", _ALNUM, 30),
    Shape("token", r"github_pat_", _ALNUM + "_", 40),
    Shape("token", r"gl(?:pat|dt|rt|ptt|cbt|ft|ffct|imt|agent|oas|soat)-|GR1348941", _DOTTED, 20, telling=False),
    Shape("token", r"npm_|CLOJARS_|AKCp|cmVmd|pnu_|ntn_|lin_api_|rdme_|ico-|p8e-|EZ[AT]K", _ALNUM, 32, telling=False),
    Shape("token", r"pypi-Ag[EF]|ATATT3", _DOTTED, 40),
    Shape("token", r"dckr_(?:pat|oat)_|glsa_|sgp_|PMAK-|figd_|NRAK-|s-s4t2(?:ud|af)-", _URL_SAFE, 24, telling=False),
    Shape("token", r"sntrys_eyJ", _BASE64 + "_", 40),
    Shape("token", r"sm_[aps]at_", _ALNUM, 16, telling=False),
    Shape("token", r"[ps]at\.[A-Za-z0-9_-]{22}\.[A-Za-z0-9]{24}\.", _ALNUM, 20, hint=r"at\.[\w-]+\.\w*\d[A-Za-z]"),
    Shape("api-key", r"API-", _UPPER, 26, telling=False),
    # Payments and messages
    Shape("api-key", r"[sr]k_(?:live|test|prod)_|whsec_", _ALNUM, 16),
    Shape(
        "api-key", r"sq0(?:atp|csp)-|duffel_(?:live|test)_|xkeysib-|FLWSECK(?:_TEST)?-", _URL_SAFE, 22, telling=False
    ),
    Shape("api-key", r"shippo_(?:live|test)_|SK", _HEX, 32),
    Shape("api-key", r"SG\.", _DOTTED, 50, telling=False),
    Shape("token", r"xox[ar]-", _ALNUM, 16, telling=False),
    Shape("token", r"EAA[AMC]", _URL_SAFE, 56, telling=False),
    Shape("token", r"(?:xoxe\.)?xox[abeoprs]-\d|xapp-\d", _ALNUM + "-", 10),
    Shape("token", r"\d{8,10}:AA", _URL_SAFE, 32, telling=False, hint=":AA"),
    # Others
    Shape("private-key", r"AGE-SECRET-KEY-1", _UPPER, 58),
    Shape("api-key", r"A3-[A-Z0-9]{6}-", _UPPER + "-", 29, telling=False),
    Shape("api-key", r"[A-Za-z0-9_~.]{3}\dQ~", "A-Za-z0-9_~.-", 31, telling=False, hint="Q~"),
    Shape("token", r"eyJ[A-Za-z0-9_-]{8,2000}\.eyJ", "A-Za-z0-9_.-", 17, hint=r"\.eyJ"),
)

# A token is a whole run of these characters, or follows punctuation in one.
_RUN = re.compile(r"[\w+/=.~:%-]{16,}|[\w+/=.~:%-]{6,15}\s{0,4}\Z", re.ASCII)
_START = re.compile(
    r"(?:(?<![A-Za-z0-9])|(?<=%[0-9A-F]{2})|(?<=/bot))(?:"
    + "|".join(f"((?:{shape.start})(?=[{shape.alphabet}]{{{_LEAST_AT_THE_END}}}))" for shape in SHAPES)
    + ")"
)
_STOPS = [re.compile(f"[^{shape.alphabet}]") for shape in SHAPES]
_IN_BASE64 = re.compile(r"[A-Za-z0-9+/]{20}[+/]\Z")
_GOES_ON = re.compile(r"[A-Za-z0-9]|[+/][A-Za-z0-9+/]{20}")
_THE_END = re.compile(r"\s{0,4}\Z")


def _find(text: str) -> Iterator[Find]:
    for run in _RUN.finditer(text):
        position = run.start()
        while start := _START.search(text, position, run.end()):
            number = (start.lastindex or 0) - 1
            stop = _STOPS[number].search(text, start.end())
            position = stop.start() if stop else len(text)
            end = start.end() + len(text[start.end() : position].rstrip("."))
            if _is_token(SHAPES[number], text, start, end):
                yield Find(start.start(), end, SHAPES[number].kind)


def _is_token(shape: Shape, text: str, start: re.Match[str], end: int) -> bool:
    body = text[start.end() : end]
    if is_example(body) or _GOES_ON.match(text, end):
        return False
    if start[0].isalnum() and _IN_BASE64.search(text, max(0, start.start() - 21), start.start()):
        return False
    if len(body) >= shape.least:
        return shape.telling or is_random(body)
    if _THE_END.match(text, end):
        return is_random(body) or (shape.telling and bool(re.search(NOISE, body)))
    return shape.telling and len(body) >= _LEAST_ELSEWHERE and is_random(body)


FINDER = Finder(
    "|".join(f"(?:{shape.start})[{shape.alphabet}]{{2}}" for shape in SHAPES if not shape.hint),
    _find,
    inner_hint="|".join(shape.hint for shape in SHAPES if shape.hint),
)
