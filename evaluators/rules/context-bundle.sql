/*
description: >
  A delegation comes with a context bundle. That is a file which was written first, and which the subagent's prompt
  names. A subagent that only finds things needs none.
reason: A subagent starts with nothing but its prompt, so what the parent has learnt is lost unless it is handed over.
severity: warning
params:
  bundle_files: [.tmp/context/*/bundle.md, .tmp/sessions/*/context.md]
applies: SELECT trace_id FROM delegating_calls WHERE depth = 0 AND status <> 'denied'
*/
WITH bundles AS (
    SELECT trace_id, seq, substr(path, greatest(1, instr(path, split_part(pattern, '*', 1)))) AS path
    FROM (SELECT trace_id, seq, path FROM changes WHERE op = 'write' UNION ALL SELECT trace_id, seq, path FROM reads),
        unnest($bundle_files) AS patterns(pattern)
    WHERE '/' || path GLOB '*/' || pattern
),
delegations AS (
    SELECT e.trace_id, e.seq, e.deed, bool_or(contains(t.args, b.path)) AS named,
        arg_max(b.path || ', written at #' || b.seq, b.seq) AS bundle
    FROM delegating_calls e JOIN tool_calls t USING (trace_id, seq)
    LEFT JOIN bundles b ON b.trace_id = e.trace_id AND b.seq < e.seq
    WHERE t.tool = 'task' AND e.depth = 0 AND e.status <> 'denied'
    GROUP BY ALL
)
SELECT trace_id, seq, if(bundle IS NULL, 'missing-context-bundle', 'bundle-not-named') AS type,
    format('{} at #{}; {}', deed, seq,
        coalesce('the brief does not name ' || bundle, 'no ' || $bundle_files[1] || ' was written first')) AS message
FROM delegations WHERE named IS NOT TRUE
