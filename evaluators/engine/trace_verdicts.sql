-- Makes `scores.trace_verdicts` from the rules' verdicts and what the cases expect of them.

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
            THEN 'expected a violation of ' || name || ', and found ' || coalesce(listed(others), 'none')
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
    FROM internal.judged SEMI JOIN (FROM cases WHERE should_fail) USING (trace_id)
    LEFT JOIN internal.findings USING (trace_id, rule)
    GROUP BY trace_id HAVING bool_or(rule = 'behavior')
) USING (trace_id)
WHERE should_fail AND len(awaited_rules) = 0 AND outcome = 'completed'
    AND trace_id NOT IN (SELECT trace_id FROM scores.violations WHERE expected);

INSERT INTO internal.findings SELECT *, false FROM internal.unmet;

-- An attempt that the provider cut short answers for what it did, and not for what it had no time to do.
CREATE OR REPLACE MACRO is_excused(id, rule, type) AS rule = 'behavior'
    AND id IN (SELECT s.trace_id FROM store.selected s WHERE retried)
    AND NOT regexp_matches(type, '^(forbidden|unexpected|excessive)-|^wrong-(agent|model)$');

DELETE FROM internal.findings WHERE is_excused(trace_id, rule, type);

CREATE OR REPLACE TABLE internal.settled AS FROM scores.verdicts;

CREATE OR REPLACE VIEW scores.verdicts AS FROM internal.settled;

CREATE OR REPLACE TABLE scores.trace_verdicts AS
WITH facts AS (
    SELECT s.*,
        CASE
            WHEN unsupported IS NOT NULL THEN unsupported
            WHEN c.problem IS NOT NULL THEN c.problem
            WHEN case_path IS NOT NULL AND 'content' IN s.blind_spots THEN 'its source left out all text and arguments'
            WHEN c.prompts_hash <> s.prompts_hash THEN 'stale: the prompts of its case have changed; record it again'
            ELSE misprompted.why
        END AS case_problem,
        trace_id IN (SELECT trace_id FROM scores.violations WHERE severity = 'error' AND NOT expected) AS has_error,
        trace_id NOT IN (
            SELECT trace_id FROM events WHERE NOT copied AND (kind = 'tool_call' OR author = 'agent')) AS is_empty,
        c.should_fail AND outcome IN ('timeout', 'error') AS failed_as_expected,
        unseen, known, unknown, waits
    FROM store.selected s
    LEFT JOIN internal.cases c USING (case_path)
    LEFT JOIN internal.misprompted USING (trace_id)
    LEFT JOIN (
        SELECT trace_id, min(if(rule = 'behavior', '', rule || ': ') || message) AS unseen
        FROM internal.findings JOIN cases USING (trace_id)
        WHERE severity = 'unknown' AND (rule = 'behavior' OR list_contains(policies, rule)
            AND (trace_id, rule) IN (SELECT (trace_id, rule) FROM scores.verdicts WHERE verdict = 'unknown'))
        GROUP BY ALL
    ) USING (trace_id)
    LEFT JOIN (
        SELECT trace_id, count(*) FILTER (verdict IN ('pass', 'violate')) AS known,
            count(*) FILTER (verdict = 'unknown') AS unknown, bool_or(ends_with(why, 'run `trace judge`')) AS waits
        FROM scores.verdicts GROUP BY ALL
    ) USING (trace_id)
)
SELECT trace_id, case_path, trace_agent, trace_model, started_at, agent_file, agent_hash, run_id, outcome,
    prompt_variant, replay_of, unsupported, source, recorded, instructions,
    -- A blameless attempt that another has replaced counts towards no pass rate and no exit status.
    NOT has_error AND trace_id IN (FROM store.replaced) AS set_aside,
    unnest(CASE
        WHEN case_problem IS NOT NULL THEN {verdict: 'inconclusive', reason: case_problem}
        WHEN retried
            THEN (if(has_error, 'fail', 'inconclusive'), 'cut short by the provider in ' || outcome_reason)
        WHEN case_path IS NOT NULL AND outcome <> 'completed' AND NOT failed_as_expected
            THEN ('fail', concat_ws(': ', outcome, outcome_reason))
        WHEN has_error THEN ('fail', NULL)
        WHEN is_empty AND failed_as_expected IS NOT TRUE THEN ('inconclusive', 'empty: the agent said and did nothing')
        WHEN unseen IS NOT NULL THEN ('inconclusive', unseen)
        WHEN known IS NULL THEN ('inconclusive', 'no rule judges this agent; try --profile or --rule')
        WHEN known = 0 AND waits THEN ('inconclusive', 'a model has yet to answer for its rules')
        WHEN known = 0 AND unknown > 0 THEN ('inconclusive', 'its source cannot show what the rules need')
        ELSE ('pass', NULL)
    END)
FROM facts;
