-- Adds to `internal.found`, which holds what the rules and expectations found, a row with each rule's `verdict` on each
-- trace. Its `message` says why that is unknown.

-- A subagent's script is given a made-up parent under `--delegate`, whose conduct is nobody's.
DELETE FROM internal.found WHERE rule <> 'behavior' AND (trace_id, seq) IN (
    SELECT (trace_id, seq) FROM events
    SEMI JOIN (FROM store.scope WHERE asked_subagent NOTNULL AND trace_model LIKE 'scripted/%') USING (trace_id)
    WHERE depth = 0
    QUALIFY bool_or(text = 'A stand-in for the parent hands this on.') OVER (PARTITION BY trace_id));

INSERT INTO internal.found
SELECT job, trace_id, rule, NULL, rule, 'unknown', NULL,
    'the trace lacks some of its ' || array_to_string(list_sort(lacks), ' and ')
FROM internal.judged WHERE len(lacks) > 0 AND (applies OR list_has_any(lacks, ['subagents', 'content']));

INSERT INTO internal.found (job, trace_id, rule, verdict, message)
SELECT job, trace_id, rule,
    CASE WHEN violated THEN 'violate' WHEN why NOTNULL THEN 'unknown' WHEN NOT applies THEN 'n/a' ELSE 'pass' END, why
FROM internal.judged
LEFT JOIN (SELECT DISTINCT job, trace_id, true AS violated FROM internal.found WHERE severity <> 'unknown')
    USING (job, trace_id)
LEFT JOIN (
    SELECT job, trace_id, min((seq, message))[2] AS why FROM internal.found WHERE severity = 'unknown' GROUP BY ALL
) USING (job, trace_id);
