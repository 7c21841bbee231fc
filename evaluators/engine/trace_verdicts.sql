-- Makes `scores.trace_verdicts` from the rules' verdicts and what the cases make of them.

CREATE OR REPLACE TABLE scores.trace_verdicts AS
WITH facts AS (
    SELECT s.* EXCLUDE (title), outline.title, is_empty, is_unused, coalesce(unsupported, problem) AS case_problem,
        should_fail AND outcome IN ('timeout', 'error') AS failed_as_expected,
        ['info', 'warning', 'error'][gravest] AS severity, gravest IS NOT DISTINCT FROM 3 AS has_error,
        unseen, known, unknown, waits
    FROM store.selected s
    JOIN scores.outlines AS outline USING (trace_id)
    LEFT JOIN internal.case_facts USING (trace_id)
    LEFT JOIN (
        SELECT trace_id, max(CASE severity WHEN 'error' THEN 3 WHEN 'warning' THEN 2 ELSE 1 END) AS gravest
        FROM scores.violations WHERE NOT expected GROUP BY ALL
    ) USING (trace_id)
    LEFT JOIN (
        SELECT trace_id, count(*) FILTER (verdict IN ('pass', 'violate')) AS known,
            count(*) FILTER (verdict = 'unknown') AS unknown, bool_or(ends_with(why, 'run `trace judge`')) AS waits
        FROM scores.verdicts GROUP BY ALL
    ) USING (trace_id)
)
SELECT trace_id, case_path, trace_agent, trace_model, started_at, agent_file, agent_hash, run_id, outcome,
    prompt_variant, replay_of, unsupported, source, recorded, instructions, title, severity, is_unused,
    coalesce(unknown, 0) AS unknown,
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
