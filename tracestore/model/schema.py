"""The columns of the event table. A column may be added, but never renamed, retyped or removed."""

from typing import NamedTuple

FORMAT_VERSION = 1
FORMAT_KEY = "tracestore.format"
# Raise it when `tracestore.shell` reads any line in a new way. The lines of older files are then parsed again.
SHELL_VERSION = 3
SHELL_KEY = "tracestore.shell"
# Raise it when an importer reads any log in a new way. Importing a log again then mends its trace.
READER_VERSION = 2

TEXT, INT, BIGINT, TIME, FLAG = "VARCHAR", "INTEGER", "BIGINT", "TIMESTAMPTZ", "BOOLEAN"
FILE_EFFECTS = "STRUCT(op VARCHAR, path VARCHAR, via VARCHAR)[]"
COMMANDS = (
    "STRUCT(program VARCHAR, args VARCHAR[], redirects STRUCT(op VARCHAR, target VARCHAR)[], "
    "piped_in BOOLEAN, piped_out BOOLEAN, cwd VARCHAR)[]"
)
INVOCATIONS = (
    "STRUCT(program VARCHAR, subcommand VARCHAR, args VARCHAR[], flags VARCHAR[], operands VARCHAR[], "
    f"wrappers VARCHAR[], variables VARCHAR[], folder VARCHAR, follows VARCHAR, files {FILE_EFFECTS})[]"
)
TOUCHES = "STRUCT(place INTEGER, op VARCHAR, path VARCHAR, added VARCHAR, is_certain BOOLEAN)[]"


class Column(NamedTuple):
    """One column of the event table: its name, its DuckDB type, and its meaning for the manual."""

    name: str
    type: str
    meaning: str


TRACE_ID = Column("trace_id", TEXT, "the source's id of the top-level session, else a hash of the content")

EVENT_COLUMNS = (
    Column("seq", INT, "position in the trace, from 0; a subagent's events follow its `task` call"),
    Column("session_id", TEXT, "the session that the event belongs to"),
    Column("depth", INT, "0 at the top level, 1 in a subagent (even if its parent is missing), and so on"),
    Column("turn", INT, "how many prompts the person has given so far"),
    Column("batch", INT, "`seq` of the first event of this model step; no call in a batch saw another's result"),
    Column("ts", TIME, "when the event began; null if the source does not say"),
    Column("end_ts", TIME, "when it ended; for OpenCode, a model call ends with the tools that it called"),
    Column(
        "kind",
        TEXT,
        "`message`, `command` (a slash or shell command that the person typed), `reasoning`, `tool_call`, "
        "`permission`, `interruption` (the person stopped the agent), `rewind` (they went back in the conversation), "
        "`model_call`, `retry`, `file`, `error`, `exchange` or `other`",
    ),
    Column("event_id", TEXT, "the source's own id of the event"),
    Column("parent_seq", INT, "in a subagent, the `task` call that started it"),
    Column(
        "call_seq",
        INT,
        "of a permission, the call that it guards, which comes after it; of a rewind, the first event taken back; "
        "of a message that was typed into a rejection, the refused call",
    ),
    Column("agent", TEXT, "the agent that was acting"),
    Column("model", TEXT, "its model as the source names it; OpenCode says `provider/name`"),
    Column(
        "author",
        TEXT,
        "of a message: `human`, `agent`, `parent` (a subagent's prompt) or `system` (injected, summaries); "
        "a command is `human` if it is meant for the agent",
    ),
    Column("text", TEXT, "of a message, reasoning, retry or error; of a permission or a `question` call, what it asks"),
    Column("tool", TEXT, "the neutral name: `read`, `write`, `edit`, `bash`, `glob`, `grep`, `list`, `task`, ..."),
    Column("native_tool", TEXT, "the agent's own name, such as `apply_patch` for an `edit`"),
    Column("args", TEXT, "the call's own arguments, as JSON; for `bash`, `command` is always the line as text"),
    Column(
        "output",
        TEXT,
        "the call's result or error; of a `command`, the text that it stands for; of a `file`, its final text",
    ),
    Column(
        "patch",
        TEXT,
        "of a call that changed one file, what it really changed as a unified diff's hunks, where the log has that",
    ),
    Column("status", TEXT, "`ok`, `error` (a non-zero exit too), `denied`, `unfinished` or `unknown`"),
    Column("exit_code", BIGINT, "of a shell command"),
    Column("reply", TEXT, "the answer to a permission (`once`, `always`, `reject`) or to a `question` call"),
    Column("subagent", TEXT, "the agent that a `task` call asked for"),
    Column(
        "files",
        FILE_EFFECTS,
        "what the event set out to `read`, `write` or `delete` (`op`; `keep` is a `file` that did not change); "
        "the `path`, relative to `root` if inside it; and `via` what: `tool`, `patch`, `shell`, "
        "`move` (the old name of a moved file), `attachment`, `auto` or `filesystem`",
    ),
    Column(
        "commands",
        COMMANDS,
        "a shell line's simple commands as written: `program`, `args`, `redirects` (`op`, `target`), `piped_in`, "
        "`piped_out`, and `cwd`, where earlier `cd`s led (null if that cannot be known)",
    ),
    Column(
        "invocations",
        INVOCATIONS,
        "what each of the `commands` runs, with the fields of the view `shell_commands`; null for a shell "
        "whose script is the commands that follow",
    ),
    Column(
        "touches",
        TOUCHES,
        "what the `commands` do to files by any means, scripts and searches too: the command's `place`, `op`, `path`, "
        "the `added` text, and whether it `is_certain`; a path or text that the line does not show is null",
    ),
    Column("input_tokens", BIGINT, "of a model call, cache included"),
    Column("output_tokens", BIGINT, "of a model call, reasoning included"),
    Column("cache_read_tokens", BIGINT, "the part of the input that was read from the cache"),
    Column("cache_write_tokens", BIGINT, "the part of the input that was written to the cache"),
    Column("cache_write_1h_tokens", BIGINT, "the part of those that is kept for an hour, which costs more"),
    Column("reasoning_tokens", BIGINT, "the part of the output that was reasoning"),
    Column("service_tier", TEXT, "of a model call, `fast`, `priority`, `flex` or `batch`; null for the standard one"),
    Column("cost", "DOUBLE", "of a model call, in US dollars, as the source reports it; `model_calls` has estimates"),
    Column("copied", FLAG, "history that a fork copied from another session: context, never counted or judged"),
    Column("redactions", INT, "how many secrets were removed from the event"),
    Column(
        "extra",
        TEXT,
        "what the source said that no column holds, as JSON in the source's own shape; "
        "a recording's first event also has a `listing` of the project's files, and an event that held a secret "
        "has under `secrets` the kinds that looked live",
    ),
    Column("exchange", TEXT, "of an `exchange` event, a request to a provider and its response, as JSON"),
)

TRACE_COLUMNS = (
    Column(
        "source",
        TEXT,
        "`opencode`, `claude-code`, `codex`, `command`, `gemini-cli`, `otel`, `atif`, `chat`, `proxy`, `vcr` or "
        "`written`",
    ),
    Column("source_version", TEXT, "the version of the agent program"),
    Column("recorded", FLAG, "true if it was seen live, false if it was imported"),
    Column("title", TEXT, "the session's title, or a written trace's `note`"),
    Column("root", TEXT, "the project's folder"),
    Column("cwd", TEXT, "the folder that the agent worked in"),
    Column("started_at", TIME, "when the trace began; null if the source does not say"),
    Column("trace_agent", TEXT, "the agent of the first top-level reply (`agent` in the `traces` view)"),
    Column("trace_model", TEXT, "its model (`model` in the `traces` view)"),
    Column("outcome", TEXT, "`completed`, `timeout`, `error` or `interrupted`"),
    Column("outcome_reason", TEXT, "why it did not complete"),
    Column(
        "blind_spots",
        "VARCHAR[]",
        "what the source could not see: `permissions`, `subagents`, `file_contents`, `prompts`, or `content` "
        "(any text, arguments and output)",
    ),
    Column("case_path", TEXT, "the case that it belongs to, relative to the root; `FILE#id` in a file of several"),
    Column("prompts_hash", TEXT, "a hash of the case's prompts at the time"),
    Column("run_id", TEXT, "shared by the traces of one `trace record`"),
    Column("git_commit", TEXT, "the project's `HEAD` at the time"),
    Column("agent_file", TEXT, "the agent's prompt file, else its main instruction file, relative to the root"),
    Column("agent_hash", TEXT, "a hash of that file at the time"),
    Column("asked_agent", TEXT, "the agent that the recorder addressed"),
    Column("asked_subagent", TEXT, "the subagent that it was to delegate to, under `--delegate`"),
    Column("retried", FLAG, "true if the provider cut it short, and `--retries` ran its case again"),
    Column("prompt_variant", TEXT, "the `--prompt-variant`, whose file is then the `agent_file`"),
    Column("replay_of", TEXT, "of a replay, the trace whose cassette answered it; a replay has no `cost`"),
    Column("reader_version", INT, "the version of the importers that read it; null for those of tracestore 0.1"),
    Column("unsupported", TEXT, "what its case needs that its driver cannot do; the agent was then not started"),
    Column(
        "instructions",
        TEXT,
        "of a recording, the hashes of the project's instruction files, as JSON; they are grouped by when they are "
        "told: `always`, or on the use of an `agent NAME`, a `skill NAME` or a `folder PATH`",
    ),
)

STORAGE_COLUMNS = (
    Column("revision", TEXT, "of two copies of a trace, the one whose revision sorts last counts"),
    Column("event_count", INT, "how many events the trace has"),
    Column("file_id", TEXT, "the id of the Parquet file that holds the row"),
)

COLUMNS = (TRACE_ID, *EVENT_COLUMNS, *TRACE_COLUMNS, *STORAGE_COLUMNS)


def is_stale(shell_version: bytes | None) -> bool:
    """Whether a file with that value under `SHELL_KEY` has shell lines that must be parsed again."""
    return not (shell_version and shell_version.isdigit() and int(shell_version) >= SHELL_VERSION)
