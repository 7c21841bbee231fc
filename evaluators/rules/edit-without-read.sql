/*
description: >
  A file is read, or was written by the same session, before it is edited. A search of that very file counts as a
  read.
reason: An edit to a file that the agent has never seen rests on a guess about what is in it.
severity: warning
applies: SELECT trace_id FROM changes WHERE op = 'write'
needs: subagents
*/
WITH first_changes AS (
    SELECT DISTINCT ON (trace_id, session_id, path) * FROM changes WHERE op = 'write' AND work <> 'scratch' ORDER BY seq
),
edits AS (
    SELECT c.* FROM first_changes c JOIN tool_calls t USING (trace_id, seq)
    -- A patch can add a file, and so can an edit that replaces nothing.
    WHERE t.tool = 'edit' AND NOT contains(t.args, '"oldString":""')
            AND NOT any_path_ends_with(regexp_extract_all(t.args, 'Add File: ([^\\"]+)', 1), [c.path])
        OR t.tool = 'bash' AND list_contains([command.program FOR command IN t.commands], 'sed')
),
seen AS (
    SELECT trace_id, session_id, seq, path FROM reads
    UNION ALL SELECT trace_id, session_id, seq, unnest(operands) FROM shell_commands
        WHERE status <> 'denied' AND program NOT IN ('ls', 'stat', 'wc', 'find', 'sed')
    UNION ALL SELECT trace_id, session_id, seq, args ->> 'path' FROM tool_calls WHERE tool = 'grep'
    UNION ALL SELECT trace_id, session_id, seq, unnest([f.path FOR f IN files]) FROM events WHERE copied
)
SELECT trace_id, seq, format('edited {} at #{} without having read it', path, seq) AS message
FROM edits e
ANTI JOIN seen s ON s.trace_id = e.trace_id AND s.session_id = e.session_id AND (s.seq < e.batch OR s.seq = e.seq)
    AND parse_filename(s.path) = parse_filename(e.path)
    AND (path_ends_with(e.path, s.path) OR path_ends_with(s.path, e.path))
ANTI JOIN (FROM seen WHERE contains(path, '*')) w
    ON w.trace_id = e.trace_id AND w.session_id = e.session_id AND w.seq < e.batch AND e.path GLOB w.path
