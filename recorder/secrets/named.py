"""Values that a name gives away, however the two are joined."""

import re
from collections.abc import Callable, Iterator

from recorder.secrets.finder import LINE_PREFIX, Find, Finder
from recorder.secrets.literals import literal_at, secret_at
from recorder.secrets.names import CHOSEN_SECRETS, SECRET_KEYS, STEMS, VARIANTS, Role, role_of
from recorder.secrets.values import NOISE, Form, is_secret

_REST_OF_NAME = r"[\w.-]{0,60}"
# `re` is quick to find a pattern that begins with plain letters, so each stem has its own.
_NAMES = [re.compile(rf"""{stem}{_REST_OF_NAME}+(?![^ \t"'`\]\[*:=>?,\r\n<])""", re.ASCII) for stem in STEMS]
_START_OF_NAME = re.compile(r"[\w.-]{0,60}", re.ASCII)  # in reversed text
_TWO_WORDS = re.compile(rf"\b(?:{SECRET_KEYS}|license) key\Z")
_LOWER = str.maketrans("ABCDEFGHIJKLMNOPQRSTUVWXYZ", "abcdefghijklmnopqrstuvwxyz")
_USER = re.compile(r"""(?i)\buser(?:name)?["']? ?[:=][^\n]{1,100}\n?[^\n]{0,40}\Z""")  # beside which `pass` is no verdict
_REACH = 300

_TYPE = r"(?::[ \t]?(?:&(?:'static )?)?(?:[Ss]tr(?:ing)?|SecretStr|bytes|Final(?:\[str\])?|str \| None)| string|\[\])"
_ASSIGNMENT = re.compile(
    rf"""(?:["'`]\]?|(?<=ord)\]|\*\*)?{_TYPE}?(?P<sign>[ \t]{{0,40}}(?::=|=>|\?=|:-|=(?!=)|:(?!:)|\|\||\?\?)(?:\*\*(?= ))?[ \t]{{0,40}})"""
    r"""(?:\[\s{0,40}(?=["'])|\{\s{0,40}"value": ?)?"""
)
_NEXT_LINE = re.compile(rf"""(?:(?P<block>[|>][-+]?)|\()?\r?\n{LINE_PREFIX}[ \t]{{1,80}}(?(block)|(?=["'][^\n:]{{1,300}}$))""", re.MULTILINE)
_FIRST_ON_LINE = re.compile(rf"{LINE_PREFIX}(?P<indent>[ \t]*)(?:- |[#;] ?)?(?:\*\*)?")
_LAST_ON_LINE = re.compile(r"[ \t\r]{0,80}(?:\n|\Z)|[ \t]{1,80}#|\"")
_AMONG_SETTINGS = re.compile(r"[;&]\w| \w{1,40}=[^\s,]|;(?:[\"'`]|\s{0,4}\Z)")

_KEY = r"(?:name|key|ParameterKey|variable|output)"
_VALUE = r"""(?:value|ParameterValue|default)["']?[ \t]{0,20}[:=][ \t]{0,20}"""
_ENTRY = re.compile(rf"""(?i)\b{_KEY}["']?[ \t]{{0,20}}[:= ][ \t]{{0,20}}["']?[\w/:.-]{{0,80}}\Z""")
_LATER_VALUE = re.compile(rf"(?i)(?:(?!\b{_KEY}\b[\"']?\s?[:=]|[}}>]|\n[ \t]{{0,80}}- )[\s\S]){{1,200}}?\b{_VALUE}")
_EARLIER_VALUE = re.compile(rf"""(?i)(?:\{{\s{{0,80}}["']?|- |<\w{{1,40}} ){_VALUE}(?=[^\n{{}}<]{{1,200}}\s{{0,80}}["']?{_KEY}\b[^\n]{{1,90}}\Z)""")
_ELEMENT = re.compile(r"""(?:["']?(?: [\w:]{1,40}="[^"\n]{0,80}"){0,3}|</(?:key|name)>\s{0,80}<(?:string|value))>(?:<!\[CDATA\[)?""")
_CONTENT = re.compile(r"[^<>\n]{1,4000}?(?=(?:\]\]>)?</)")
_SECOND_OF_A_PAIR = re.compile(r"""["'],\s{0,80}(?:default=)?(?=b?["'])""")
_SETTER = re.compile(r"(?i)(?:env\w{0,20}|environ\.\w{1,12}|define|set\w{0,20}|put|add\w{0,20})\(\s{0,80}[\"']\Z")
_SPACE = re.compile(r"""[ \t]{1,40}(?:(?:is|was|to|\|):?[ \t]{1,40})?|[`*]{1,2} (?:(?:is|to|\|) )?""")
_DIRECTIVE = re.compile(r"(?:\b(?:ENV|ARG|setx|[Ss]et[Ee]nv|set(?: -[a-zA-Z]{1,4})?|define|config(?: --global)?)[ \t]+(?:\S*:)?)\Z")
_MORE_WORDS = re.compile(r"(?: [a-z]{1,20}){2}\b|[ \t]{2,80}[A-Za-z]")


def _find(text: str) -> Iterator[Find]:
    lower = text.lower() if text.isascii() else text.translate(_LOWER)
    ends = {name.end(): name.start() for pattern in _NAMES for name in pattern.finditer(lower)}
    done = 0
    for end, stem in sorted(ends.items()):
        first = _START_OF_NAME.match(text[max(0, stem - 60) : stem][::-1])
        assert first
        start = stem - first.end()
        if end - start == 3 and (two_words := _TWO_WORDS.search(lower, max(0, start - 14), end)):
            start = two_words.start()
        if end > done and (role := role_of(text[start:end])):
            site = _Site(text, start, end, role)
            for joint in _JOINTS:
                for find in joint(site):
                    done = max(done, find.end)
                    yield find


class _Site:
    """A name that has a role, at `text[start:end]`."""

    def __init__(self, text: str, start: int, end: int, role: Role) -> None:
        self.text, self.end, self.role = text, end, role
        self.name = text[start:end]
        self.earlier = text[max(0, start - _REACH) : start]
        self.before = self.earlier.rpartition("\n")[2]
        if self.name.lower() == "pass" and _USER.search(self.earlier):
            self.role = Role.PASSWORD
        self.is_option = self.name.startswith("-") and (self.name[1] == "-" or self.before[-1:] in (" ", '"', "'"))

    def secret_at(self, position: int, form: Form) -> Iterator[Find]:
        kind = "authorization" if self.name.lower().endswith("authorization") else "secret"
        return secret_at(self.text, position, self.role, form, self.name, kind)


def _assigned(site: _Site) -> Iterator[Find]:
    """`NAME=value`, `name: value`, `"name" => "value"` and their like."""
    if (joint := _ASSIGNMENT.match(site.text, site.end)) and site.name + joint[0] != "PASS: ":  # a test's verdict
        if below := _NEXT_LINE.match(site.text, joint.end()):
            yield from _block(site, below) if below["block"] else site.secret_at(below.end(), Form.DATA)
        else:
            yield from site.secret_at(joint.end(), _form_of(site, joint))


def _block(site: _Site, first: re.Match[str]) -> Iterator[Find]:
    """The lines of a block in YAML."""
    position, indent = first.end(), len(first[0].rpartition("\n")[2])
    while found := list(site.secret_at(position, Form.SETTING)):
        yield from found
        below = _NEXT_LINE_OF_BLOCK.match(site.text, found[0].end)
        if not below or len(below[0].rpartition("\n")[2]) < indent:
            return
        position = below.end()


_NEXT_LINE_OF_BLOCK = re.compile(rf"\r?\n{LINE_PREFIX}[ \t]{{1,80}}")


def _form_of(site: _Site, joint: re.Match[str]) -> Form:
    """The form of an assigned value, should it be bare."""
    sign, before, value = joint["sign"], site.before, literal_at(site.text, joint.end())
    if (before.endswith("/") and sign != "=") or (before.endswith("? ") or before.endswith(('? "', "? '"))):
        return Form.PROSE  # a path, a package or a branch of a condition
    if value.quote:
        return Form.PROSE if sign.strip() in ("||", "??") and not site.name.split(".")[-1].isupper() else Form.DATA
    if sign == ":" and joint.start("sign") == site.end:
        return Form.PROSE  # a search's hit, an image's tag or a scope
    if sign in ("=", ":-"):
        is_argument = site.text.startswith((",", ")"), value.end) or before.endswith(("(", ", "))
        if site.is_option or before.endswith((";", "?", "&")) or (site.name.isupper() and not is_argument):
            is_code = _IS_CALL.match(site.text, value.start, value.end) and not site.is_option
            return Form.CODE if is_code else Form.DATA
        if _AMONG_SETTINGS.match(site.text, value.end) and not is_argument:
            return Form.SETTING
    first = _FIRST_ON_LINE.fullmatch(before.rstrip("\"'"))
    if not _LAST_ON_LINE.match(site.text, value.end) or sign.strip() not in (":", "="):
        return Form.SETTING if site.name.lower().endswith("authorization") else Form.CODE
    if sign == "=" or site.name.isupper():
        return Form.SETTING
    is_statement = "=" in sign and (not first or len(first["indent"]) > 1 or site.name.startswith(("self.", "this.")))
    return Form.SETTING if first and not is_statement else Form.CODE


_IS_CALL = re.compile(r"[A-Za-z_.]{2,80}[(\[]|(?:process|import|os|self|this|settings|config|env|args)\.")


def _entry(site: _Site) -> Iterator[Find]:
    """`name: NAME` with a `value:` beside it, in YAML, JSON, XML or Terraform."""
    if not _ENTRY.search(site.before[-140:]):
        return
    if joint := _LATER_VALUE.match(site.text, site.end):
        yield from site.secret_at(joint.end(), Form.SETTING)
    elif joint := _EARLIER_VALUE.search(site.earlier):
        yield from site.secret_at(site.end - len(site.name) - len(site.earlier) + joint.end(), Form.SETTING)


def _element(site: _Site) -> Iterator[Find]:
    """`<name>value</name>`, `<entry key="name">value</entry>` and property lists."""
    is_in_tag = site.before.endswith(("<", ":", 'name="', 'key="', "<key>", "<name>"))
    if is_in_tag and (joint := _ELEMENT.match(site.text, site.end)) and (value := _CONTENT.match(site.text, joint.end())):
        if is_secret(site.role, value[0], Form.DATA):
            yield Find(value.start(), value.end(), "secret", site.name)


def _pair(site: _Site) -> Iterator[Find]:
    """`setenv("NAME", "value")`, a tuple, or an option in a list of arguments."""
    if site.before.endswith(('"', "'")) and (joint := _SECOND_OF_A_PAIR.match(site.text, site.end)):
        is_set = site.is_option or bool(_SETTER.search(site.earlier[-100:]))
        if not site.text.startswith("-", joint.end() + 1):
            yield from site.secret_at(joint.end(), Form.DATA if is_set else Form.PROSE)


def _spaced(site: _Site) -> Iterator[Find]:
    """`--name value`, `ENV NAME value`, or a value after its name in a table or a sentence."""
    joint = _SPACE.match(site.text, site.end)
    if not joint or site.text.startswith(("-", "=", ":"), joint.end()) or site.before.endswith("/"):
        return
    form = Form.PROSE
    if joint[0].isspace() and (site.is_option or _DIRECTIVE.search(site.before[-80:])):
        value = literal_at(site.text, joint.end())
        form = Form.CODE if _MORE_WORDS.match(site.text, value.end) else Form.SETTING
    if form is not Form.PROSE or site.role is not Role.KEY or site.name.isupper():
        yield from site.secret_at(joint.end(), form)


_JOINTS: tuple[Callable[[_Site], Iterator[Find]], ...] = (_assigned, _entry, _element, _pair, _spaced)

_PASSWORD = rf"(?i:pass(?:w(?:or)?d|_?phrase)?|pwd?|masterauth|(?:{CHOSEN_SECRETS})[_.-]?secret)"
_CREDENTIAL = rf"(?i:secret|token|authorization|(?:{SECRET_KEYS})[_.-]?key)"
_ANY = r"(?i:pass(?:w(?:or)?d|phrase)?|pwd?|secrets?|token|keys?|auth(?:orization)?|cred(?:ential)?s?|salt)"
_VARIANTS = rf"(?:[_.-]*(?i:{VARIANTS})|[_.-]*\d)*"
_JOINED = r"""(?:[\\"'`\]*]*(?:\[\]| string)?[ \t]*(?:[:=>]|\?[=?]|\|\||\\u003)|\\*["'],|</)"""
_GAP = r"(?:\W|\\[nrt]|is|was|to|[Ss]tr|string|value|default|[Bb]earer|[Bb]asic|Token)"
_INTRODUCED = r"(?:[Nn]ame|[Kk]ey|variable|output|ENV|ARG|setx?|[Ss]et[Ee]nv|define|config|-)"
_HINTS = (
    rf"{_PASSWORD}{_VARIANTS}{_JOINED}",
    rf"{_CREDENTIAL}{_VARIANTS}{_JOINED}{_GAP}*\S*(?:\d|[a-z]{{12}}|[a-z][A-Z][A-Z])",
    rf"""{_INTRODUCED}(?:[\\"':= \t\n]|-[a-zA-Z]+ )*[\w/.:-]*(?:{_PASSWORD}|{_CREDENTIAL}){_VARIANTS}[\\"', \t\r\n]""",
    rf"{_ANY}(?:[_.A-Z0-9-][\w.-]*)?{_GAP}+\S*(?:{NOISE})",
)

FINDER = Finder("|".join(_HINTS), _find)
