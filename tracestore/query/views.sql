-- The public views over `events`, and helpers for rules. `store.scope` has a row for each selected trace.

CREATE VIEW tool_calls AS SELECT * FROM events WHERE kind = 'tool_call' AND NOT copied;

CREATE VIEW messages AS SELECT * FROM events WHERE kind = 'message' AND NOT copied;

-- Empty until `prices.py` is asked to work it out.
CREATE TABLE store.costs (trace_id VARCHAR, cost DOUBLE, cost_estimated BOOLEAN, unpriced_models VARCHAR[]);

CREATE VIEW traces AS
SELECT
    trace_id, source, trace_agent AS agent, trace_model AS model, case_path, started_at, ended_at, outcome,
    prompts, tool_calls, failed_tool_calls, subagents, input_tokens, output_tokens, cost, redactions,
    title, outcome_reason, recorded, run_id, git_commit, root, source_version, blind_spots, prompt_variant,
    exchanges, replay_of,
    if(cost IS NULL, NULL, cost_estimated) AS cost_estimated, coalesce(unpriced_models, []) AS unpriced_models
FROM store.scope
JOIN (
    SELECT
        trace_id,
        max(coalesce(end_ts, ts)) AS ended_at,
        count(*) FILTER (kind = 'message' AND author = 'human' AND call_seq IS NULL AND NOT copied) AS prompts,
        count(*) FILTER (kind = 'tool_call' AND NOT copied) AS tool_calls,
        count(*) FILTER (kind = 'tool_call' AND status IN ('error', 'denied') AND NOT copied) AS failed_tool_calls,
        count(DISTINCT session_id) FILTER (depth > 0 AND NOT copied) AS subagents,
        (sum(input_tokens) FILTER (NOT copied))::BIGINT AS input_tokens,
        (sum(output_tokens) FILTER (NOT copied))::BIGINT AS output_tokens,
        sum(redactions)::BIGINT AS redactions,
        count(*) FILTER (kind = 'exchange') AS exchanges
    FROM events
    GROUP BY trace_id
) USING (trace_id)
LEFT JOIN store.costs USING (trace_id);

-- What a list calls a trace that has no case: its title, else the first words of whoever set the agent to work.
-- OpenCode calls a session "New session - DATE" until a model has named it.
CREATE MACRO store.words(text) AS nullif(
    text.regexp_replace('\[[\w.+/-]+, \d+ bytes, sha256:\w+\]|\[Image(?: #\d+|: [^]]*)\]|</?image\b[^>]*>', ' ', 'g')
        .regexp_replace('\x1b\[[0-9;]*m', '', 'g').regexp_replace('\[([^]]+)\]\([^ )]+\)', '\1', 'g')
        .regexp_replace('\s+', ' ', 'g').trim(),
    '');

CREATE VIEW store.names AS
SELECT trace_id, if(length(told) > 100, left(told, 99) || '…', told) AS name
FROM (
    SELECT trace_id, coalesce(store.words(regexp_replace(title, '^New session - \d{4}-\S+$', '')), opening) AS told
    FROM store.scope LEFT JOIN (
        SELECT trace_id, arg_min(store.words(left(text, 2000)), (author = 'parent', seq)) AS opening
        FROM events WHERE author IN ('human', 'parent') AND NOT copied GROUP BY trace_id
    ) USING (trace_id));

-- `OpenAgent`, `openagent` and `core/openagent` are one agent.
CREATE MACRO agent_key(name) AS regexp_replace(lower(name), '^.*/|[ _-]', '', 'g');

-- These compare whole segments: `barcode.md` does not end with `code.md`.
-- A macro's own variables begin with `_`, or they would hide a caller's alias of the same name.
CREATE MACRO path_ends_with(path, ending) AS ends_with('/' || path, '/' || regexp_replace(ending, '^\.?/', ''));

CREATE MACRO any_path_ends_with(paths, endings) AS
    len([_path FOR _path IN paths IF len([_end FOR _end IN endings IF path_ends_with(_path, _end)]) > 0]) > 0;

CREATE MACRO path_inside(path, folders) AS
    len([_folder FOR _folder IN folders IF contains('/' || path, '/' || trim(_folder, '/') || '/')]) > 0;
