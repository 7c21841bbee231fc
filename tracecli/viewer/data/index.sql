-- What the overview and the review are drawn from.

CREATE SCHEMA viewer;

CREATE TABLE viewer.catalogue (
    trace_id VARCHAR, filename VARCHAR, started_at TIMESTAMPTZ, source VARCHAR, title VARCHAR,
    trace_agent VARCHAR, trace_model VARCHAR, case_path VARCHAR, prompt_variant VARCHAR, run_id VARCHAR,
    outcome VARCHAR, replay_of VARCHAR, unsupported VARCHAR, replaced BOOLEAN);

CREATE TABLE viewer.categories (case_path VARCHAR, category VARCHAR);

-- What no rule bears on, and so is known even while one is broken.
CREATE TABLE viewer.facts (
    trace_id VARCHAR, name VARCHAR, seconds DOUBLE, active_seconds DOUBLE, tool_calls BIGINT, input_tokens BIGINT,
    output_tokens BIGINT, cost DOUBLE, cost_estimated BOOLEAN, unpriced_models VARCHAR[], is_unused BOOLEAN);

CREATE TABLE viewer.scores (trace_id VARCHAR, verdict VARCHAR, reason VARCHAR, errors INTEGER, unexpected INTEGER);

CREATE TABLE viewer.verdicts (trace_id VARCHAR, rule VARCHAR, verdict VARCHAR, reason VARCHAR);

CREATE TABLE viewer.violations (
    trace_id VARCHAR, rule VARCHAR, type VARCHAR, severity VARCHAR, seq BIGINT, message VARCHAR, expected BOOLEAN);

-- The right answers that cases give. Labels change too often to be kept here.
CREATE TABLE viewer.case_answers (trace_id VARCHAR, rule VARCHAR, label VARCHAR, is_right BOOLEAN);

CREATE VIEW viewer.trace_verdicts AS SELECT trace_id, verdict, reason FROM viewer.scores;

-- The names that agents of several drivers share.
CREATE VIEW viewer.namesakes AS
SELECT trace_agent FROM viewer.catalogue WHERE case_path NOTNULL AND trace_agent NOTNULL
GROUP BY trace_agent HAVING count(DISTINCT source) > 1;

-- Only what is `counted` goes into a pass rate, as in `trace evaluate`. A finding is never hidden as `empty`.
CREATE VIEW viewer.traces AS
SELECT * REPLACE (coalesce(verdict, 'pending') AS verdict), replaced AND errors = 0 AS set_aside,
    verdict NOTNULL AND NOT set_aside AND NOT is_unused AND replay_of IS NULL AND unsupported IS NULL AS counted,
    is_unused IS TRUE AND coalesce(unexpected, 0) = 0 AS empty,
    if(input_tokens IS NULL, output_tokens, input_tokens + coalesce(output_tokens, 0)) AS tokens,
    if(trace_agent IN (FROM viewer.namesakes), source || '/' || trace_agent, trace_agent) AS agent_side
FROM viewer.catalogue
LEFT JOIN viewer.facts USING (trace_id)
LEFT JOIN viewer.scores USING (trace_id)
LEFT JOIN viewer.categories USING (case_path);
