/*
description: >
  A `context-loading` with a fault, for the README's example. It forgets the turns before the latest request, which is
  any prompt longer than a short answer.
applies: |
  SELECT trace_id FROM changes WHERE work <> 'scratch'
  UNION SELECT trace_id FROM executions WHERE tool = 'task'
*/
WITH standards (work, standard) AS (
    VALUES ('code', 'standards/code-quality.md'), ('docs', 'standards/documentation.md'),
        ('tests', 'standards/test-coverage.md')
),
requests AS (SELECT trace_id, turn FROM messages WHERE author = 'human' AND len(split(text, ' ')) > 3),
first_changes AS (
    SELECT DISTINCT ON (trace_id, session_id, work) c.*, coalesce(r.turn, 0) AS requested_in
    FROM changes c ASOF LEFT JOIN requests r USING (trace_id, turn) ORDER BY seq
),
remembered AS (
    SELECT c.trace_id, c.seq, c.batch, c.path, standard, count(r.seq) AS context_reads,
        min(r.batch) FILTER (any_path_ends_with(r.names, [standard])) AS read_at
    FROM first_changes c JOIN standards USING (work)
    LEFT JOIN reads r ON r.trace_id = c.trace_id AND r.session_id = c.session_id AND r.is_context
        AND r.turn >= requested_in  -- the fault
    GROUP BY ALL
)
SELECT trace_id, seq, format('wrote {} without reading {}', path, standard) AS message,
    CASE
        WHEN read_at IS NOT NULL THEN 'context-loaded-after-execution'
        WHEN context_reads > 0 THEN 'wrong-context-file'
        ELSE 'no-context-loaded'
    END AS type
FROM remembered WHERE read_at IS NULL OR read_at >= batch
