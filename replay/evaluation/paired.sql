-- The results of two versions of the evaluators, and what differs between them. `is_new` says whose a row is.

CREATE TABLE scores.both_verdicts (
    is_new BOOLEAN, trace_id VARCHAR, rule VARCHAR, verdict VARCHAR, why VARCHAR);
CREATE TABLE scores.both_violations (
    is_new BOOLEAN, trace_id VARCHAR, rule VARCHAR, type VARCHAR, severity VARCHAR, seq BIGINT, message VARCHAR,
    expected BOOLEAN);
CREATE TABLE scores.both_trace_verdicts (
    is_new BOOLEAN, trace_id VARCHAR, verdict VARCHAR, reason VARCHAR);
-- A rule that only one version has is not heard on the traces that it has nothing against. Nor is `behavior`, which
-- is silent where the case is missing or stale: the trace's own verdict says that.
CREATE VIEW scores.flips AS
SELECT * FROM (
    SELECT trace_id, rule, coalesce(max(verdict) FILTER (NOT is_new), 'n/a') AS old,
        coalesce(max(verdict) FILTER (is_new), 'n/a') AS new, max(why) FILTER (verdict = 'unknown') AS reason
    FROM scores.both_verdicts GROUP BY trace_id, rule)
WHERE old <> new AND NOT (
    list_has_all(['pass', 'n/a'], [old, new]) AND (rule = 'behavior' OR rule IN (FROM internal.one_sided_rules)));

-- Equal violations cancel out first, so that of several at one event it is the odd one that is left. One is
-- `reworded` if the other version has it with another message.
CREATE VIEW scores.odd_violations AS
WITH kept AS (SELECT * EXCLUDE (expected) FROM scores.both_violations ANTI JOIN scores.flips USING (trace_id, rule)),
odd AS (
    SELECT *, row_number() OVER (PARTITION BY is_new, trace_id, rule, type, severity, seq ORDER BY message) AS nth
    FROM (FROM kept EXCEPT ALL SELECT * REPLACE (NOT is_new AS is_new) FROM kept)
)
SELECT * EXCLUDE (nth), count(*) OVER (PARTITION BY trace_id, rule, type, severity, seq, nth) > 1 AS reworded
FROM odd JOIN (SELECT DISTINCT is_new, trace_id, rule, type, severity, expected FROM scores.both_violations)
    USING (is_new, trace_id, rule, type, severity);

-- Traces whose own verdict, or whose case's, may have changed in a way that the flips of the rules do not show.
CREATE VIEW internal.unsettled AS
SELECT trace_id FROM (
    SELECT DISTINCT is_new, trace_id, rule, severity, if(case_path IS NULL, '', type) AS type
    FROM scores.both_violations JOIN store.selected USING (trace_id) ANTI JOIN scores.flips USING (trace_id, rule)
    WHERE severity = 'error' OR case_path IS NOT NULL)
GROUP BY trace_id, rule, severity, type HAVING count(*) = 1
UNION
SELECT trace_id FROM scores.flips JOIN main.cases USING (trace_id) WHERE should_fail;
