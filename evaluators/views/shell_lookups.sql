/*
description: >
  One row for each tool that a shell call stands for, in an agent that lacks the tool: Codex has none to read, list or
  search, and Claude Code none but to read. A line that does anything else as well stands for none.
internal: true
*/
WITH looking AS (
    SELECT
        trace_id,
        seq,
        source,
        CASE
            WHEN piped_in THEN NULL
            WHEN program IN ('cat', 'head', 'tail', 'nl', 'sed') AND operands <> [] THEN 'read'
            WHEN program IN ('ls', 'tree') THEN 'list'
            WHEN program IN ('find', 'fd') OR program = 'rg' AND '--files' IN flags THEN 'glob'
            WHEN program IN ('rg', 'grep') THEN 'grep'
        END AS tool
    FROM shell_commands
    JOIN (SELECT trace_id, source FROM events WHERE seq = 0 AND source IN ('codex', 'claude-code')) USING (trace_id)
    QUALIFY bool_and(looks AND NOT writes) OVER (PARTITION BY trace_id, seq)
)

SELECT DISTINCT
    trace_id,
    seq,
    tool
FROM looking
WHERE tool <> 'read' OR tool = 'read' AND source = 'codex'
