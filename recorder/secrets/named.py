"""Values that a name gives away, however the two are joined."""

import re
from collections.abc import Iterator

from recorder.secrets.finder import LINE_PREFIX, Find, Finder
from recorder.secrets.literals import literal_at, secret_at
from recorder.secrets.names import SECRET_KEYS, STEMS, Role, role_of
from recorder.secrets.values import Form, is_secret
from recorder.secrets.words import NOISE

_REACH = 300  # characters before a name that are looked at
# `re` is quick to find a pattern that begins with plain letters, so each stem has its own.
_ENDS_OF_NAMES = [re.compile(rf"{stem}[\w.-]{{0,60}}(?![\w.-])", re.ASCII) for stem in STEMS]
_START_OF_NAME = re.compile(r"[\w.-]{0,60}", re.ASCII)  # in reversed text
_TWO_WORDS = re.compile(rf"\b(?:{SECRET_KEYS}|license) key\Z")
_USER = re.compile(r"""(?i)\buser(?:name)?["']? ?[:=][^\n]{1,100}\n?[^\n]{0,40}\Z""")


class _Site:
    """A name that has a role, at `text[start:end]`. `before` is what precedes it on its line."""

    def __init__(self, text: str, start: int, end: int, role: Role) -> None:
        self.text, self.start, self.end, self.role = text, start, end, role
        self.name = text[start:end]
        self.earlier = text[max(0, start - _REACH) : start]
        self.before = self.earlier.rpartition("\n")[2]
        self.is_option = self.name.startswith("-") and (self.name[1] == "-" or self.before[-1:] in (" ", '"', "'"))
        self.is_header = self.name.lower().endswith("authorization")
        if self.name == "--pass" or (self.name == "pass" and _USER.search(self.earlier)):  # and so no verdict
            self.role = Role.PASSWORD

    def secret_at(self, position: int, bare: Form, quoted: Form = Form.DATA) -> Iterator[Find]:
        kind = "authorization" if self.is_header else "secret"
        return secret_at(self.text, position, self.role, self.name, bare, quoted, kind)


def _find(text: str) -> Iterator[Find]:
    lower = text.encode("ascii", "replace").decode().lower()  # of the same length
    stems = {name.end(): name.start() for pattern in _ENDS_OF_NAMES for name in pattern.finditer(lower)}
    done = 0
    for end, stem in sorted(stems.items()):
        head = _START_OF_NAME.match(text[max(0, stem - 60) : stem][::-1])
        start = stem - (head.end() if head else 0)
        if end - start == 3 and (two_words := _TWO_WORDS.search(lower, max(0, start - 14), end)):
            start = two_words.start()
        if end > done and (role := role_of(text[start:end])):
            site = _Site(text, start, end, role)
            for joint in (_assigned, _entry, _element, _argument, _spaced):
                for find in joint(site):
                    done = max(done, find.end)
                    yield find


_TYPE = r": ?(?:&(?:'static )?)?(?:[Ss]tr(?:ing)?|SecretStr|bytes|Final(?:\[str\])?|str \| None)| string|\[\]"
_SIGN = r":=|=>|\?=|:-|=(?!=)|:(?!:)|\|\||\?\?"
_ASSIGNMENT = re.compile(
    rf"""(?:["'`]\]?|(?<=ord)\]|\*\*)?(?:{_TYPE})?(?P<sign>[ \t]{{0,40}}(?:{_SIGN})(?:\*\*(?= ))?[ \t]{{0,40}})"""
    r"""(?:\[\s{0,40}(?=["'])|\{\s{0,40}"value": ?)?"""
)
_LINE_BELOW = rf"\r?\n(?P<indent>{LINE_PREFIX}[ \t]{{1,80}})"
_BELOW = re.compile(rf"""(?m)\(?{_LINE_BELOW}(?=(?:["'][^\n:]{{1,300}}|[^\s:]{{1,300}})\r?$)""")
_BLOCK, _MORE_OF_BLOCK = re.compile(rf"[|>][-+]?{_LINE_BELOW}"), re.compile(_LINE_BELOW)
_FIRST_ON_LINE = re.compile(rf"""{LINE_PREFIX}(?P<indent>[ \t]*)(?:- |[#;] ?)?["']?""")
_LAST_ON_LINE = re.compile(r"""[ \t\r]{0,80}(?:\n|\Z)|[ \t]{1,80}#|["']""")
_AMONG_SETTINGS = re.compile(r"""[;&]\w| \w{1,40}=[^\s,]|;(?:["'`]|\s{0,4}\Z)""")
_LOOKUP = re.compile(r"[A-Za-z_.]{2,80}[(\[]|(?:process|import|os|self|this|settings|config|env|args)\.")


def _assigned(site: _Site) -> Iterator[Find]:
    """`NAME=value`, `name: value`, `"name" => "value"` and their like."""
    text, joint = site.text, _ASSIGNMENT.match(site.text, site.end)
    if not joint or site.name + joint[0] == "PASS: ":  # a test's verdict
        return
    sign = joint["sign"]
    is_path = site.before.endswith("/") and sign != "="
    is_branch = site.before.rstrip("\"'").endswith("? ")
    is_alternative = sign.strip() in ("||", "??") and not site.name.rpartition(".")[2].isupper()
    if is_path or is_branch or is_alternative:
        yield from site.secret_at(joint.end(), Form.PROSE, Form.PROSE)
    elif line := _BLOCK.match(text, joint.end()):
        yield from _block(site, line)
    elif line := _BELOW.match(text, joint.end()):
        yield from site.secret_at(line.end(), Form.CODE)
    else:
        yield from site.secret_at(joint.end(), _bare_form(site, joint))


def _block(site: _Site, first: re.Match[str]) -> Iterator[Find]:
    """The lines of a block in YAML."""
    line: re.Match[str] | None = first
    while line and len(line["indent"]) >= len(first["indent"]):
        if not (find := next(site.secret_at(line.end(), Form.SETTING), None)):
            return
        yield find
        line = _MORE_OF_BLOCK.match(site.text, find.end)


def _bare_form(site: _Site, joint: re.Match[str]) -> Form:
    """The form of an assigned value, should it have no quotes."""
    text, sign, before, value = site.text, joint["sign"], site.before, literal_at(site.text, joint.end())
    if sign.endswith(":") and joint.start("sign") == site.end:  # a search's hit, an image's tag or a scope
        return Form.PROSE
    if sign in ("=", ":-"):
        is_argument = text.startswith((",", ")"), value.end) or before.endswith(("(", ", "))
        if site.is_option or before.endswith((";", "?", "&", "--set ")) or (site.name.isupper() and not is_argument):
            return Form.CODE if _LOOKUP.match(text, value.start, value.end) else Form.DATA
        if is_argument:
            return Form.CODE
        if _AMONG_SETTINGS.match(text, value.end):
            return Form.SETTING
    if sign.strip() not in (":", "=") or not _LAST_ON_LINE.match(text, value.end):
        return Form.SETTING if site.is_header else Form.CODE
    if sign == "=" or site.name.isupper():
        return Form.SETTING
    first = _FIRST_ON_LINE.fullmatch(before)
    is_statement = first and "=" in sign and (len(first["indent"]) > 1 or site.name.startswith(("self.", "this.")))
    return Form.SETTING if first and not is_statement else Form.CODE


_KEY = r"""\b(?:name|key|ParameterKey|variable|output)\b["']?"""
_VALUE = r"""(?:value|ParameterValue|default)["']?[ \t]{0,20}[:=][ \t]{0,20}"""
_ENTRY = re.compile(rf"""(?i){_KEY}[ \t]{{0,20}}[:= ][ \t]{{0,20}}["']?[\w/:.-]{{0,80}}\Z""")
_LATER_VALUE = re.compile(rf"(?is)(?:(?!{_KEY} ?[:=]|[}}>]|\n[ \t]{{0,80}}- ).){{1,200}}?\b{_VALUE}")
_EARLIER_VALUE = re.compile(
    rf"""(?i)(?:\{{\s{{0,80}}["']?|- |<\w{{1,40}} ){_VALUE}"""
    rf"""(?=[^\n{{}}<]{{1,200}}(?:\n[ \t]{{0,80}}["']?)?{_KEY}[^\n]{{1,90}}\Z)"""
)


def _entry(site: _Site) -> Iterator[Find]:
    """`name: NAME` with a `value:` beside it, in YAML, JSON, XML or Terraform."""
    if not _ENTRY.search(site.before[-100:]):
        return
    if joint := _LATER_VALUE.match(site.text, site.end):
        yield from site.secret_at(joint.end(), Form.SETTING)
    elif joint := _EARLIER_VALUE.search(site.earlier):
        yield from site.secret_at(site.start - len(site.earlier) + joint.end(), Form.SETTING)


_ELEMENT = re.compile(
    r"""(?:["']?(?: [\w:]{1,40}="[^"\n]{0,80}"){0,3}|</(?:key|name))>(?:\s{0,80}<(?:string|value)>)?"""
    r"\s{0,80}(?:<!\[CDATA\[)?([^<>\s][^<>\n]{0,2000}?)(?:\]\]>|\r?\n {0,80})?</"
)


def _element(site: _Site) -> Iterator[Find]:
    """`<name>value</name>`, `<entry key="name">value</entry>` and property lists."""
    is_in_tag = site.before.endswith(("<", ":", 'name="', 'key="', "<key>", "<name>"))
    if is_in_tag and (element := _ELEMENT.match(site.text, site.end)) and is_secret(site.role, element[1], Form.DATA):
        yield Find(*element.span(1), "secret", site.name)


_SECOND = re.compile(r"""["'],\s{0,80}(?:default=)?(?=b?["'][^-])""")
_SETTER = re.compile(r"""(?i)(?:env\w{0,20}|environ\.\w{1,12}|define|(?:set|put|add)\w{0,20})\(\s{0,80}["']\Z""")
_SETTER_OF_ONE = re.compile(r"(?:.*\.)?(?:(?:set|with)\w+|password)|PASSWORD")


def _argument(site: _Site) -> Iterator[Find]:
    """`setenv("NAME", "value")`, `setName("value")`, a tuple, or an option in a list of words."""
    if site.text.startswith(('("', "('"), site.end) and _SETTER_OF_ONE.fullmatch(site.name):
        yield from site.secret_at(site.end + 1, Form.CODE)
    elif site.before.endswith(('"', "'")) and (joint := _SECOND.match(site.text, site.end)):
        value = literal_at(site.text, joint.end())
        is_pair = site.before[-2:-1] in ("(", "[") and site.text.startswith((")", "]"), value.end + 1)
        is_variable = site.name.isupper() and not site.text[value.start : value.end].isupper()
        is_set = site.is_option or _SETTER.search(site.earlier[-100:]) or (is_pair and is_variable)
        form = Form.DATA if is_set else Form.CODE if is_pair else Form.PROSE  # or else one of a list of names
        yield from site.secret_at(joint.end(), form, form)


_SPACE = re.compile(r"(?:[`*]{1,2} |[ \t]{1,40})(?:(?P<verb>is|was|to|\|):?[ \t]{1,40})?(?![-=:\s])")
_DIRECTIVE = re.compile(
    r"\b(?:ENV|ARG|setx|[Ss]et[Ee]nv|set(?: -[a-zA-Z]{1,4})?|define|config|global)[ \t]+(?:\S*:)?\Z"
)
_MORE_WORDS = re.compile(r"(?: [a-z]{1,20}){2}\b|[ \t]{2,80}[A-Za-z]")


def _spaced(site: _Site) -> Iterator[Find]:
    """`--name value`, `ENV NAME value`, or a value after its name in a table or a sentence."""
    if not (joint := _SPACE.match(site.text, site.end)) or site.before.endswith("/"):
        return
    if joint[0].isspace() and (site.is_option or _DIRECTIVE.search(site.before[-80:])):
        is_prose = _MORE_WORDS.match(site.text, literal_at(site.text, joint.end()).end)
        yield from site.secret_at(joint.end(), Form.CODE if is_prose else Form.SETTING)
    elif site.role is Role.PASSWORD:
        yield from site.secret_at(joint.end(), Form.CODE if joint["verb"] == "is" else Form.PROSE, Form.SETTING)
    elif site.role is Role.CREDENTIAL or site.name.isupper():
        yield from site.secret_at(joint.end(), Form.PROSE, Form.PROSE)


_PASSWORD = r"(?i:passw(?:or)?d|phrase|pwd?|psk|secret|terauth)"
_ANY = r"(?i:pass(?:w(?:or)?d|phrase)?|pwd?|secrets?|token|keys?|auth(?:orization)?|cred(?:ential)?s?|salt)"
_REST = r"(?:[_.A-Z0-9-][\w.-]*)?"
_GAP = r"(?:\W|\\[nrt]|is|was|to|[Ss]tr|string|[Vv]alue|default|[Bb]earer|[Bb]asic|Token)+"
_HINTS = (
    # A password may be anything, so what joins it to its name is enough.
    rf"""{_PASSWORD}{_REST}(?:[\\`\]*\[ \t]*[:=>?|"']|</|\(\\*["']|\\[rn]|, ?\w*[Vv]alue"""
    r"""| is (?:\S*\d|\\*["'])| string)""",
    r"""(?i:[a-z_.-]pass)(?:_\w+)?(?:[\\"' ]*[:=]|\\*["'],)|pass[\\"']* ?[:=] ?\\*["']|\n +pass: """,
    r"""(?:PASSW\w*|_PASS\w*|PWD|SECRET|-\S*(?i:pass\w*|pwd?|secret))[ \t\r\n]""",
    # Any other value shows something of itself.
    rf"(?i:pass|secret|token|authorization|(?:{SECRET_KEYS})[ _.-]?key){_REST}{_GAP}"
    r"(?:\S*[A-Za-z_-]\d|\d{8}|[a-z]{12})",
    rf"(?:{_ANY}{_REST}|(?i:_pat)){_GAP}\S*(?:{NOISE})",
    # An entry whose value is not next to its name.
    r"""- value:|\{\s*\\*"value\\*"|variable \\*"|SecureString|_(?:KEY|TOKEN)[\\"']*\r?\n[^\n]*value:""",
)

FINDER = Finder("", _find, inner_hint="|".join(_HINTS))
