-- Makes `scores.verdicts` and `scores.violations` from `internal.results`, as they are where no trace has a case.

CREATE OR REPLACE VIEW internal.rule_verdicts AS
SELECT trace_id, rule, verdict, message AS why FROM internal.results WHERE verdict NOTNULL;

CREATE OR REPLACE VIEW internal.violations AS
SELECT * EXCLUDE (verdict), false AS expected FROM internal.results WHERE severity <> 'unknown';

CREATE OR REPLACE VIEW scores.verdicts AS FROM internal.rule_verdicts;

CREATE OR REPLACE VIEW scores.violations AS FROM internal.violations;

CREATE OR REPLACE TABLE internal.case_facts (trace_id VARCHAR, should_fail BOOLEAN, unseen VARCHAR, problem VARCHAR);
