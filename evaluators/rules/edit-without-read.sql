/*
description: >
  A session reads a file before it edits it, unless it wrote the file itself. Searching that one file counts as reading
  it, and instruction files that an agent loads by itself count as read.
reason: An edit to a file that the agent has never seen rests on a guess about what is in it.
severity: warning
params:
  always_loaded: [AGENTS.md, CLAUDE.md]
applies: SELECT trace_id FROM changes WHERE op = 'write'
needs: subagents
*/
WITH first_changes AS (
    SELECT DISTINCT ON (trace_id, session_id, path) * FROM changes
    WHERE op = 'write' AND work <> 'scratch' AND NOT contains(path, '*') AND path NOT IN $always_loaded ORDER BY seq
),
edits AS (
    SELECT c.* FROM first_changes c JOIN tool_calls t USING (trace_id, seq)
    -- A patch can add or move a file, and an edit that replaces nothing adds one too.
    WHERE t.tool = 'edit' AND NOT regexp_matches(t.args, '"old(String|_string)":""')
        AND NOT any_path_ends_with(regexp_extract_all(t.args, '(?:Add File|Move to): ([^\\"]+)', 1), [c.path])
    UNION
    SELECT c.* FROM first_changes c JOIN shell_commands s USING (trace_id, seq)
    WHERE says(line, 'editing_command') AND parse_filename(c.path) IN [parse_filename(o) FOR o IN operands]
),
searched AS (
    SELECT trace_id, session_id, seq, root, unnest(operands) AS path FROM shell_commands
    WHERE says(line, 'searching_command') AND program NOT IN ('ls', 'find') OR program IN ('awk', 'jq')
    UNION ALL SELECT trace_id, session_id, seq, root, args ->> 'path' FROM tool_calls WHERE tool = 'grep'
),
seen AS (
    SELECT trace_id, session_id, seq, path, true AS is_read FROM reads
    UNION ALL
    SELECT trace_id, session_id, seq,
        regexp_replace(replace(path, coalesce(root || '/', './'), ''), '^(\./|\w+:)', ''), true
    FROM searched
    UNION ALL
    SELECT trace_id, session_id, seq, unnest([f.path FOR f IN files IF f.op = 'write']), false
    FROM events WHERE (copied OR tool = 'bash') AND status IN ('ok', 'unknown')
)
SELECT trace_id, seq, format('edited {} at #{} without having read it', path, seq) AS message
FROM edits e
ANTI JOIN seen s
    ON s.trace_id = e.trace_id AND s.session_id = e.session_id AND s.path = e.path
    AND (s.seq < e.batch OR s.seq = e.seq AND s.is_read)
ANTI JOIN (FROM seen WHERE contains(path, '*')) w
    ON w.trace_id = e.trace_id AND w.session_id = e.session_id AND w.seq < e.batch AND e.path GLOB w.path
