-- From what rules and expectations found, to a verdict on each trace.

INSERT INTO internal.findings
SELECT trace_id, rule, rule, 'unknown', NULL,
    'the trace lacks some of its ' || array_to_string(list_sort(lacks), ' and ')
FROM internal.rule_verdicts WHERE len(lacks) > 0 AND (applies OR list_contains(lacks, 'subagents'));

CREATE VIEW internal.verdicts AS
SELECT trace_id, rule,
    CASE WHEN found > 0 THEN 'violate' WHEN found = 0 THEN 'unknown' WHEN NOT applies THEN 'n/a' ELSE 'pass' END
        AS verdict, found, first_seq, has_error, why
FROM internal.judged
LEFT JOIN internal.rule_verdicts USING (trace_id, rule)
LEFT JOIN (
    SELECT trace_id, rule, count(*) FILTER (severity <> 'unknown') AS found, min(seq) AS first_seq,
        bool_or(severity = 'error') AS has_error, min((seq, message)) FILTER (severity = 'unknown')[2] AS why
    FROM internal.findings GROUP BY ALL
) USING (trace_id, rule);

CREATE TABLE internal.expected AS
SELECT DISTINCT trace_id, rule, should_violate
FROM (SELECT trace_id, unnest(expected_violations, max_depth := 2) FROM cases)
SEMI JOIN internal.judged USING (trace_id, rule);

-- `expectedViolations` that do not hold. An unwanted error needs no row: it fails the trace by itself.
INSERT INTO internal.findings
SELECT trace_id, 'behavior',
    if(should_violate, 'missing-expected-violation', 'unexpected-violation'),
    if(verdict = 'unknown', 'unknown', 'error'),
    first_seq,
    CASE
        WHEN verdict = 'unknown' THEN 'this source cannot show whether ' || rule || ' was violated'
        WHEN should_violate THEN 'expected a violation of ' || rule || ', and found none'
        ELSE 'expected no violation of ' || rule || ', and found ' || found
    END
FROM internal.expected
JOIN internal.verdicts USING (trace_id, rule)
WHERE verdict = 'unknown' OR if(should_violate, found IS NULL, NOT has_error);

CREATE TABLE internal.violations AS
SELECT f.*, e.trace_id IS NOT NULL AS expected
FROM internal.findings f
LEFT JOIN (FROM internal.expected WHERE should_violate) e USING (trace_id, rule)
WHERE severity <> 'unknown';

CREATE TABLE internal.trace_verdicts AS
WITH facts AS (
    SELECT s.*,
        CASE
            WHEN c.problem IS NOT NULL THEN c.problem
            WHEN c.prompts_hash <> s.prompts_hash THEN 'stale: the prompts of its case have changed; record it again'
        END AS case_problem,
        trace_id IN (SELECT trace_id FROM internal.violations WHERE severity = 'error' AND NOT expected) AS has_error,
        trace_id NOT IN (
            SELECT trace_id FROM events WHERE NOT copied AND (kind = 'tool_call' OR author = 'agent')) AS is_empty,
        unseen, known, unknown
    FROM internal.selected s
    LEFT JOIN internal.cases c USING (case_path)
    LEFT JOIN (
        SELECT trace_id, min(message) AS unseen FROM internal.findings
        WHERE severity = 'unknown' AND rule = 'behavior' GROUP BY ALL
    ) USING (trace_id)
    LEFT JOIN (
        SELECT trace_id, count(*) FILTER (verdict IN ('pass', 'violate')) AS known,
            count(*) FILTER (verdict = 'unknown') AS unknown
        FROM internal.verdicts GROUP BY ALL
    ) USING (trace_id)
)
SELECT trace_id, case_path, trace_agent, trace_model, started_at, agent_file, agent_hash,
    unnest(CASE
        WHEN case_problem IS NOT NULL THEN {verdict: 'inconclusive', reason: case_problem}
        WHEN case_path IS NOT NULL AND outcome <> 'completed' THEN ('fail', concat_ws(': ', outcome, outcome_reason))
        WHEN has_error THEN ('fail', NULL)
        WHEN is_empty THEN ('inconclusive', 'empty: the agent said and did nothing')
        WHEN unseen IS NOT NULL THEN ('inconclusive', unseen)
        WHEN known IS NULL THEN ('inconclusive', 'no rule judges this agent; try --profile or --rule')
        WHEN known = 0 AND unknown > 0 THEN ('inconclusive', 'its source cannot show what the rules need')
        ELSE ('pass', NULL)
    END)
FROM facts;
