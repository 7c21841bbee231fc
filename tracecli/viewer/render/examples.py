"""The queries that the SQL page offers."""

QUERIES = {
    "Which tools fail most?": """\
SELECT tool, count(*) AS calls, count(*) FILTER (status = 'error') AS failures
FROM tool_calls GROUP BY ALL ORDER BY failures DESC, calls DESC""",
    "Where did a call go wrong?": """\
SELECT trace_id, seq, tool, coalesce(args ->> 'command', args) AS call, left(output, 200) AS output
FROM tool_calls WHERE status = 'error' LIMIT 500""",
    "Which rules does each model break?": """\
SELECT model, rule, round(avg((verdict = 'violate')::INT), 2) AS share
FROM verdicts JOIN traces USING (trace_id) WHERE verdict <> 'n/a' GROUP BY ALL ORDER BY share DESC""",
    "Which files are written most?": """\
SELECT file.path, count(*) AS writes, count(DISTINCT trace_id) AS traces
FROM (SELECT trace_id, unnest(files) AS file FROM tool_calls) WHERE file.op = 'write'
GROUP BY ALL ORDER BY writes DESC""",
    "Which traces used the most tokens?": """\
SELECT trace_id, agent, model, input_tokens, output_tokens, cost
FROM traces ORDER BY input_tokens DESC NULLS LAST LIMIT 20""",
}
