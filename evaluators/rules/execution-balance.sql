/*
description: >
  The agent reads or searches before it changes a file, and over the session does so at least as often as it acts. Only
  its own successful reads and searches count, and only once it has seen their results. Running tests, a build or a
  linter counts as neither reading nor acting.
reason: A change made without reading rests on a guess about the code.
severity: error
params:
  reads_per_execution: 1
applies: SELECT trace_id FROM changes WHERE depth = 0 AND work <> 'scratch'
*/
WITH looks AS (
    SELECT trace_id, seq FROM events
    WHERE depth = 0 AND kind = 'tool_call' AND tool IN ('read', 'glob', 'grep', 'list') AND status IN ('ok', 'unknown')
    UNION SELECT trace_id, seq FROM reads WHERE depth = 0 AND via <> 'auto'
    UNION SELECT trace_id, seq FROM shell_commands
    WHERE depth = 0 AND status IN ('ok', 'unknown') AND says(line, 'searching_command')
),
acts AS (
    SELECT trace_id, count(*) AS acts, max(seq) AS last_seq, max(batch) AS last_batch
    FROM executions ANTI JOIN (FROM changes WHERE work = 'scratch') USING (trace_id, seq)
    WHERE depth = 0 AND effect NOT IN ('look', 'check') AND status <> 'denied' AND (tool = 'bash' OR status <> 'error')
    GROUP BY ALL
),
balance AS (
    SELECT trace_id, first.seq, first.path, acts, last_seq,
        count(*) FILTER (looks.seq < first.batch) AS early_looks, count(*) FILTER (looks.seq < last_batch) AS looks
    FROM (SELECT DISTINCT ON (trace_id) * FROM changes WHERE depth = 0 AND work <> 'scratch' ORDER BY seq, path) first
    JOIN acts USING (trace_id) LEFT JOIN looks USING (trace_id)
    GROUP BY ALL
)
SELECT trace_id, seq, 'execution-before-read' AS type, 'error' AS severity,
    format('changed {} at #{} before reading or searching anything', path, seq) AS message
FROM balance WHERE early_looks = 0
UNION ALL
SELECT trace_id, last_seq, 'insufficient-read', 'warning',
    format('acted {} times by #{}, and had looked {}', acts, last_seq, if(looks = 1, 'once', looks || ' times'))
FROM balance WHERE early_looks > 0 AND looks < acts * $reads_per_execution
