/*
description: >
  One row for each time that a session loaded a skill, however its agent does that. A load that failed or was refused is
  none. Claude Code treats its slash commands as skills, so they count there too.
columns:
  seq: the event that loaded it
  skill: its name in lower case, without its plugin's; the name of its folder where the trace shows only a path
  plugin: the plugin that it belongs to; null if the trace shows none
  via: >-
    `tool` (the agent called its tool for skills), `read` (it read the `SKILL.md`, and did not change it in that turn;
    not for the `agents_with_a_skill_tool`), `prompt` (the user named it) or `preload` (a subagent began with it)
params:
  agents_with_a_skill_tool: [claude-code, gemini-cli, opencode]
*/
-- A skill that runs as a subagent makes its call a `task`.
WITH calls AS (
    SELECT
        trace_id, session_id, depth, turn, seq,
        coalesce(args ->> 'skill', args ->> 'name', args ->> 'command') AS name,
        nullif(regexp_extract(args, '([^"]+)/SKILL\.md"', 1), '') AS folder,
        'tool' AS via
    FROM tool_calls
    WHERE (tool = 'skill' OR lower(native_tool) = 'skill') AND status IN ('ok', 'unknown')
),

-- Each agent has its own heading or footer for a skill's text. Only OpenCode leaves that text in the user's prompt.
texts AS (
    SELECT
        trace_id, session_id, depth, turn, seq, parent_seq,
        kind = 'command' AS is_typed,
        nullif(if(is_typed, text, regexp_extract(text, '^<skill>\s*<name>(.+?)</name>', 1)), '') AS name,
        nullif(regexp_extract(
            CASE
                WHEN is_typed THEN output
                WHEN author = 'system' THEN regexp_replace(text, '^(<(command|skill)-\w+>.*\n)+', '')
                WHEN source = 'opencode' THEN regexp_extract(text, '\n(Base directory .*)\nRelative paths in ', 1)
            END,
            '^Base directory for this skill: ([^\r\n]+)', 1), '') AS folder,
        if(depth = 0, 'prompt', 'preload') AS via
    FROM events
    WHERE NOT copied AND CASE kind
        WHEN 'command' THEN source = 'claude-code' AND author = 'human' AND output IS NOT NULL
        WHEN 'message' THEN author = 'system' AND starts_with(text, '<skill>')
            OR author IN ('system', 'human') AND contains(text, 'Base directory for this skill: ')
    END
),

-- The text that follows a call is that call's own, and may show the plugin that the call left out.
loads AS (
    SELECT
        *,
        lead(folder) OVER in_order AS next_folder,
        via <> 'tool' AND NOT is_typed AND name IS NULL AND lag(via) OVER in_order = 'tool' AND (
            lag((session_id, turn)) OVER in_order = (session_id, turn) OR lag(seq) OVER in_order = parent_seq
        ) AS is_answer
    FROM (FROM calls UNION ALL BY NAME FROM texts WHERE coalesce(name, folder) IS NOT NULL)
    WINDOW in_order AS (PARTITION BY trace_id ORDER BY seq)
),

skill_files AS (
    SELECT * EXCLUDE (file), file.*
    FROM (
        SELECT trace_id, session_id, depth, turn, seq, status, output, unnest(files) AS file
        FROM tool_calls
        WHERE args ILIKE '%skill.md%' AND NOT list_has_any([source, trace_agent], $agents_with_a_skill_tool)
    )
    WHERE regexp_matches(file.path, '(?i)(^|/)[^/*?$]+/skill\.md$')
),

file_reads AS (
    SELECT trace_id, session_id, depth, turn, seq, path[:-len('/SKILL.md') - 1] AS folder, 'read' AS via
    FROM skill_files
    SEMI JOIN reads USING (trace_id, seq, path)
    ANTI JOIN (FROM skill_files WHERE op <> 'read') USING (trace_id, turn, path)
    -- A copy shows the model nothing, and a later command of the line can hide a failure.
    WHERE (output = '' OR any_path_ends_with(
        [path], regexp_extract_all(output, '(?i)([^\s''"]*skill\.md)''?: (?:No such file|Permission denied)', 1)
    )) IS NOT TRUE
),

named AS (
    SELECT
        *,
        lower(regexp_extract(name, '^\s*/?(\S+)', 1)) AS full_name,
        lower(rtrim(replace(folder, '\', '/'), '/')) AS place
    FROM (
        SELECT * REPLACE (if(lead(is_answer) OVER (PARTITION BY trace_id ORDER BY seq), next_folder, folder) AS folder)
        FROM loads
        QUALIFY is_answer IS NOT TRUE
        UNION ALL BY NAME
        FROM file_reads
    )
)

SELECT DISTINCT
    trace_id,
    session_id,
    depth,
    turn,
    seq,
    coalesce(split_part(full_name, ':', -1), split_part(place, '/', -1)) AS skill,
    coalesce(
        nullif(regexp_extract(full_name, '^(.+):', 1), ''),
        nullif(regexp_extract(place, '/plugins/cache/[^/]+/([^/]+)/[^/]+/skills/', 1), '')
    ) AS plugin,
    via
FROM named
WHERE skill <> ''
