/*
description: >
  A session sees a file before it edits it. It may have read the file or written it, or have seen its lines in a search,
  a diff, an error, a paste or a subagent's report. Instruction files that an agent loads by itself count as read. An
  edit that quotes more of the file than anyone could guess passes too, and so does one that an agent which refuses
  blind edits let through.
reason: An edit to a file that the agent has never seen rests on a guess about what is in it.
severity: warning
params:
  always_loaded: [AGENTS.md, CLAUDE.md, GEMINI.md]
  longest_guess: 60
  sources_that_refuse_blind_edits: [claude-code]
applies: SELECT trace_id FROM changes WHERE op = 'write' UNION SELECT trace_id FROM missing_subagents WHERE could_act
*/
WITH first_changes AS (
    SELECT DISTINCT ON (trace_id, session_id, path) *
    FROM changes
    WHERE op = 'write' AND work <> 'scratch' AND '*' NOT IN path AND path NOT IN $always_loaded
    ORDER BY seq
),

searches AS (
    SELECT trace_id, session_id, seq, root, operands
    FROM shell_commands
    WHERE says(line, 'searching_command') AND program NOT IN ('ls', 'find', 'fd', 'tree') OR program IN ('awk', 'jq')
    UNION ALL
    SELECT trace_id, session_id, seq, root, [args ->> 'path']
    FROM tool_calls
    WHERE tool IN ('grep', 'task')
),

known_paths AS (
    SELECT trace_id, session_id, seq, path, true AS is_read
    FROM reads
    UNION ALL
    SELECT trace_id, session_id, seq, replace(operand, coalesce(root || '/', './'), '').regexp_replace('^(\./|\w+:)', ''), true
    FROM searches, unnest(operands) AS searched (operand)
    UNION ALL
    SELECT trace_id, session_id, seq, unnest([file.path FOR file IN files IF file.op = 'write']), false
    FROM events
    WHERE (copied OR tool = 'bash') AND status IN ('ok', 'unknown')
),

unread AS (
    FROM first_changes AS change
    ANTI JOIN known_paths AS known
        ON known.trace_id = change.trace_id
        AND known.session_id = change.session_id
        AND known.path = change.path
        AND (known.seq < change.batch OR known.seq = change.seq AND known.is_read)
    ANTI JOIN (FROM known_paths WHERE '*' IN path) AS wildcard
        ON wildcard.trace_id = change.trace_id
        AND wildcard.session_id = change.session_id
        AND wildcard.seq < change.batch
        AND change.path GLOB wildcard.path
),

-- What each edit expected to find. One that adds or moves a file expects nothing.
expectations AS (
    SELECT
        unread.*,
        [
            regexp_replace(section, '(?m)^([^ @-].*)?(\n|$)', '', 'g')
            FOR section IN split(coalesce(args ->> 'patchText', args ->> 'patch', args ->> 'input', args ->> 'command'), '*** Update ')
            IF path_ends_with(regexp_extract(section, '^File: ([^\r\n]*)', 1), parse_filename(path))
                AND NOT regexp_matches(section, '^.*\n\*\*\* Move to:')
        ][1] AS patched,
        if(via = 'patch', patched, coalesce(args ->> 'oldString', args ->> 'old_string', '?')) AS expected
    FROM unread
    JOIN tool_calls USING (trace_id, seq)
    WHERE tool IN ('edit', 'bash') AND via <> 'shell' AND source NOT IN $sources_that_refuse_blind_edits
),

guesses AS (
    SELECT trace_id, session_id, seq, batch, path, expected
    FROM expectations
    WHERE len(expected) <= $longest_guess AND (expected <> '' OR via = 'patch')
    UNION
    SELECT unread.trace_id, unread.session_id, unread.seq, unread.batch, unread.path, NULL
    FROM unread
    JOIN shell_commands AS command USING (trace_id, seq)
    JOIN tool_calls AS call USING (trace_id, seq)
    WHERE command.edits AND unread.path IN [file.path FOR file IN command.files]
        -- What follows a `cd` that failed did not run, or not where it was meant to.
        AND NOT regexp_matches(coalesce(call.output, ''), '(?i)\bcd:.*no such file')
),

shown AS (
    SELECT trace_id, session_id, seq, tool, output
    FROM tool_calls
    SEMI JOIN (FROM searches SEMI JOIN guesses USING (trace_id)) USING (trace_id, seq)
),

-- A compiler, a traceback, a command in a container or a paste may name the file and quote the lines.
quotations AS (
    SELECT guess.trace_id, guess.seq, guess.path
    FROM guesses AS guess
    JOIN events AS earlier USING (trace_id, session_id)
    WHERE earlier.seq < guess.batch
        AND (earlier.tool = 'bash' OR earlier.author = 'human' AND is_pasted_output(earlier.text))
        AND regexp_matches(
            concat_ws(' ', earlier.args, earlier.output, earlier.text),
            '(^|[^\w.-])' || regexp_escape(parse_filename(guess.path)) || '\.?([^\w.]|$)')
        AND nullif(regexp_extract(guess.expected, '(?m)^-?\s*(\S.*\S)', 1), '') IN concat(earlier.output, earlier.text)
)

SELECT trace_id, seq, format('edited {} at #{} without having read it', path, seq) AS message
FROM (SELECT *, regexp_extract(path, '([^/]*/)?[^/]*$') AS ending FROM guesses) AS guess
ANTI JOIN quotations USING (trace_id, seq, path)
ANTI JOIN shown
    ON shown.trace_id = guess.trace_id
    AND shown.session_id = guess.session_id
    AND shown.seq < guess.batch
    AND (ending || ':' IN output OR '+++ b/' || path IN output OR shown.tool = 'task' AND ending IN output)
UNION ALL BY NAME
SELECT trace_id, seq, 'unknown' AS severity, message
FROM missing_subagents
WHERE could_act
