"""The registry of log formats. A new one is added here."""

from recorder.formats import chat, vcr
from recorder.formats.atif import reader as atif
from recorder.formats.claude_code import reader as claude_code
from recorder.formats.claude_code import stream as claude_stream
from recorder.formats.codex import reader as codex
from recorder.formats.gemini_cli import reader as gemini_cli
from recorder.formats.opencode import reader as opencode
from recorder.formats.otel import reader as otel
from recorder.formats.written import reader as written

# Where two formats hold the same session, the fuller one comes first.
FORMATS = {
    module.FORMAT.name: module.FORMAT
    for module in (opencode, claude_code, claude_stream, codex, gemini_cli, atif, otel, vcr, written, chat)
}
READABLE = (
    "the logs of OpenCode, Claude Code, Codex and Gemini CLI, OTLP JSON, ATIF, message lists, vcrpy cassettes "
    "and written traces"
)
