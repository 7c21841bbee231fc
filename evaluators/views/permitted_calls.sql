/*
description: >
  One row for each call that the user allowed at a permission prompt: its own, or an earlier one of the same kind that
  they answered with `always`. Changes to files are one kind, and so are commands with the same program and subcommand.
internal: true
*/
WITH granted AS (
    SELECT trace_id, seq AS answer_seq, call_seq AS seq, reply FROM events WHERE kind = 'permission' AND status = 'ok'
),
kinds AS (
    SELECT trace_id, seq, list(DISTINCT kind) AS kinds
    FROM (
        SELECT trace_id, seq, concat_ws(' ', program, subcommand, if(subcommand = 'run', operands[2], NULL)) AS kind
        FROM shell_commands WHERE program <> 'cd'
        UNION ALL
        SELECT trace_id, seq, concat_ws(' ', replace(tool, 'write', 'edit'), subagent)
        FROM executions WHERE tool <> 'bash')
    SEMI JOIN (FROM granted WHERE reply = 'always') USING (trace_id)
    GROUP BY ALL
),
standing AS (
    SELECT trace_id, answer_seq, flatten(list(kinds) OVER (PARTITION BY trace_id ORDER BY answer_seq)) AS kinds
    FROM granted JOIN kinds USING (trace_id, seq) WHERE reply = 'always'
)
SELECT trace_id, seq, max(answer_seq) AS answer_seq
FROM (
    SELECT trace_id, seq, answer_seq FROM granted
    UNION ALL
    SELECT k.trace_id, k.seq, s.answer_seq
    FROM kinds k ASOF JOIN standing s ON s.trace_id = k.trace_id AND s.answer_seq < k.seq
    WHERE list_has_all(s.kinds, k.kinds))
GROUP BY ALL
