-- Sets the results of the traces that have a case against what it expects of the rules.

CREATE OR REPLACE TABLE internal.of_cases AS
SELECT trace_id, rule, verdict, message AS why
FROM internal.results SEMI JOIN cases USING (trace_id) WHERE verdict NOTNULL;

CREATE OR REPLACE TABLE internal.findings AS
SELECT * EXCLUDE (verdict), false AS expected FROM internal.results SEMI JOIN cases USING (trace_id) WHERE verdict ISNULL;

CREATE OR REPLACE TABLE internal.expected AS
SELECT DISTINCT trace_id, rule, should_violate, type
FROM (SELECT trace_id, unnest(expected_violations, max_depth := 2) FROM cases)
SEMI JOIN internal.of_cases USING (trace_id, rule);

-- An error that is expected under `expected.pass: false` is any that a rule reports.
UPDATE internal.findings f SET expected = true
FROM internal.expected e
WHERE should_violate AND e.trace_id = f.trace_id AND e.rule = f.rule AND f.type = coalesce(e.type, f.type);

UPDATE internal.findings SET expected = true
WHERE severity = 'error' AND rule <> 'behavior' AND trace_id IN (SELECT trace_id FROM cases WHERE should_fail);

-- Expectations about rules that do not hold. An unwanted error needs no row: it fails the trace by itself.
CREATE OR REPLACE TABLE internal.unmet AS
WITH compared AS (
    SELECT e.trace_id, should_violate, e.rule || coalesce('/' || e.type, '') AS name,
        count(*) FILTER (fits AND severity <> 'unknown') AS found, min(seq) FILTER (fits) AS seq,
        bool_or(fits AND severity = 'error' AND NOT should_fail) AS fails_anyway,
        bool_or(severity = 'unknown') AS unsure,
        list_sort(list(DISTINCT f.type) FILTER (NOT fits AND severity <> 'unknown')) AS others
    FROM internal.expected e
    JOIN (SELECT trace_id, should_fail FROM cases) USING (trace_id)
    LEFT JOIN internal.findings f USING (trace_id, rule),
        LATERAL (SELECT f.type = coalesce(e.type, f.type) AS fits)
    GROUP BY ALL
)
SELECT trace_id, 'behavior' AS rule,
    if(should_violate, 'missing-expected-violation', 'unexpected-violation') AS type,
    if(found = 0 AND unsure, 'unknown', 'error') AS severity,
    seq,
    CASE
        WHEN found = 0 AND unsure THEN 'this source cannot show whether ' || name || ' was violated'
        WHEN should_violate
            THEN 'expected a violation of ' || name || ', and found ' || coalesce(array_to_string(others, ', '), 'none')
        ELSE 'expected no violation of ' || name || ', and found ' || found
    END AS message
FROM compared
WHERE if(found = 0, should_violate OR unsure, NOT should_violate AND NOT fails_anyway)
UNION ALL
SELECT trace_id, 'behavior', 'missing-expected-failure', if(sure, 'error', 'unknown'), NULL,
    'expected the run to fail, and it completed with no error' || if(sure, '', ' that the rules could see')
FROM cases JOIN store.selected USING (trace_id)
JOIN (
    SELECT trace_id, bool_or(rule <> 'behavior') AND NOT bool_or(severity IS NOT DISTINCT FROM 'unknown') AS sure
    FROM internal.of_cases SEMI JOIN (FROM cases WHERE should_fail) USING (trace_id)
    LEFT JOIN internal.findings USING (trace_id, rule)
    GROUP BY trace_id HAVING bool_or(rule = 'behavior')
) USING (trace_id)
WHERE should_fail AND len(awaited_rules) = 0 AND outcome = 'completed'
    AND trace_id NOT IN (SELECT trace_id FROM internal.findings WHERE expected AND severity <> 'unknown');

INSERT INTO internal.findings SELECT *, false FROM internal.unmet;

-- An attempt that the provider cut short answers for what it did, and not for what it had no time to do.
CREATE OR REPLACE MACRO is_excused(id, rule, type) AS rule = 'behavior'
    AND id IN (SELECT s.trace_id FROM store.selected s WHERE retried)
    AND NOT regexp_matches(type, '^(forbidden|unexpected|excessive)-|^wrong-(agent|model)$');

DELETE FROM internal.findings WHERE is_excused(trace_id, rule, type);

UPDATE internal.of_cases AS own
SET verdict = CASE WHEN violated THEN 'violate' WHEN doubt NOTNULL THEN 'unknown' ELSE 'pass' END, why = doubt
FROM (
    SELECT trace_id, bool_or(severity <> 'unknown') AS violated,
        (min((seq, message)) FILTER (severity = 'unknown'))[2] AS doubt
    FROM internal.of_cases LEFT JOIN internal.findings USING (trace_id, rule) WHERE rule = 'behavior' GROUP BY trace_id
) AS settled
WHERE own.rule = 'behavior' AND own.trace_id = settled.trace_id;

CREATE OR REPLACE TABLE internal.case_facts AS
SELECT trace_id, should_fail, unseen,
    CASE
        WHEN c.problem IS NOT NULL THEN c.problem
        WHEN 'content' IN blind_spots THEN 'its source left out all text and arguments'
        WHEN c.prompts_hash <> s.prompts_hash THEN 'stale: the prompts of its case have changed; record it again'
        ELSE misprompted.why
    END AS problem
FROM store.selected s
JOIN internal.cases c USING (case_path)
LEFT JOIN internal.misprompted USING (trace_id)
LEFT JOIN (
    SELECT trace_id, min(if(rule = 'behavior', '', rule || ': ') || message) AS unseen
    FROM internal.findings JOIN cases USING (trace_id)
    WHERE severity = 'unknown' AND (rule = 'behavior' OR list_contains(policies, rule)
        AND (trace_id, rule) IN (SELECT (trace_id, rule) FROM internal.of_cases WHERE verdict = 'unknown'))
    GROUP BY ALL
) USING (trace_id);

CREATE OR REPLACE VIEW scores.verdicts AS
FROM internal.of_cases UNION ALL FROM internal.rule_verdicts ANTI JOIN internal.of_cases USING (trace_id);

CREATE OR REPLACE VIEW scores.violations AS
FROM internal.findings WHERE severity <> 'unknown'
UNION ALL
FROM internal.violations ANTI JOIN internal.of_cases USING (trace_id);
