/*
description: >
  Each call that the person allowed at a permission prompt: its own, or an earlier one of its kind that they answered
  with `always`. Changes to files are one kind, and so are commands with the same program and subcommand.
internal: true
params:
  programs_with_subcommands: [git, npm, pnpm, yarn, bun, cargo, go, docker, kubectl, gh, pip, uv, make]
*/
WITH granted AS (
    SELECT trace_id, seq AS answer_seq, call_seq AS seq, reply FROM events WHERE kind = 'permission' AND status = 'ok'
),
kinds AS (
    SELECT trace_id, seq, CASE tool
        WHEN 'bash' THEN [
            if(list_contains($programs_with_subcommands, c.program),
                array_to_string([c.program] || c.args[:if(c.args[1] = 'run', 2, 1)], ' '), c.program)
            FOR c IN commands IF c.program <> 'cd']
        WHEN 'write' THEN ['edit']
        ELSE [concat_ws(' ', tool, subagent)] END AS kinds
    FROM events SEMI JOIN (FROM granted WHERE reply = 'always') USING (trace_id)
    WHERE kind = 'tool_call'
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
