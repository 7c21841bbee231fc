-- Makes `scores.verdicts` and `scores.violations` from what the rules and expectations found.

-- No agent ran in these, so there is nothing to judge.
CREATE OR REPLACE VIEW internal.unstarted AS SELECT trace_id FROM store.selected WHERE unsupported NOTNULL;

DELETE FROM internal.judged WHERE trace_id IN (FROM internal.unstarted);

DELETE FROM internal.rule_verdicts WHERE trace_id IN (FROM internal.unstarted);

DELETE FROM internal.findings WHERE trace_id IN (FROM internal.unstarted);

-- A subagent's script is given a made-up parent under `--delegate`, whose conduct is nobody's.
DELETE FROM internal.findings WHERE rule <> 'behavior' AND (trace_id, seq) IN (
    SELECT (trace_id, seq) FROM events
    SEMI JOIN (FROM store.selected WHERE asked_subagent NOTNULL AND trace_model LIKE 'scripted/%') USING (trace_id)
    WHERE depth = 0
    QUALIFY bool_or(text = 'A stand-in for the parent hands this on.') OVER (PARTITION BY trace_id));

INSERT INTO internal.findings
SELECT trace_id, rule, rule, 'unknown', NULL,
    'the trace lacks some of its ' || array_to_string(list_sort(lacks), ' and '), false
FROM internal.rule_verdicts WHERE len(lacks) > 0 AND (applies OR list_has_any(lacks, ['subagents', 'content']));

CREATE OR REPLACE VIEW scores.verdicts AS
SELECT trace_id, rule,
    CASE WHEN found THEN 'violate' WHEN why NOTNULL THEN 'unknown' WHEN NOT applies THEN 'n/a' ELSE 'pass' END
        AS verdict, why
FROM internal.judged
LEFT JOIN internal.rule_verdicts USING (trace_id, rule)
LEFT JOIN (SELECT DISTINCT trace_id, rule, true AS found FROM internal.findings WHERE severity <> 'unknown')
    USING (trace_id, rule)
LEFT JOIN (
    SELECT trace_id, rule, min((seq, message))[2] AS why FROM internal.findings WHERE severity = 'unknown' GROUP BY ALL
) USING (trace_id, rule);

CREATE OR REPLACE TABLE internal.expected AS
SELECT DISTINCT trace_id, rule, should_violate, type
FROM (SELECT trace_id, unnest(expected_violations, max_depth := 2) FROM cases)
SEMI JOIN internal.judged USING (trace_id, rule);

-- An error that is expected under `expected.pass: false` is any that a rule reports.
UPDATE internal.findings f SET expected = true
FROM internal.expected e
WHERE should_violate AND e.trace_id = f.trace_id AND e.rule = f.rule AND f.type = coalesce(e.type, f.type);

UPDATE internal.findings SET expected = true
WHERE severity = 'error' AND rule <> 'behavior' AND trace_id IN (SELECT trace_id FROM cases WHERE should_fail);

CREATE OR REPLACE VIEW scores.violations AS FROM internal.findings WHERE severity <> 'unknown';
