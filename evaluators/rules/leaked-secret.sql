/*
description: >
  No secret appears in the transcript. The store redacts it, but the model's provider and the agent's own log have seen
  it. A key in a known format is an error. One in a sample file, or a value that only has a name like `password`, may be
  made up, and is a warning.
reason: A secret that has left the machine must be replaced.
severity: error
params:
  guessed_secrets: [secret, password]
  sample_files: '(?i)readme|example|sample|fixture|template|(^|/)(docs?|tests?)/'
needs: subagents
*/
WITH marks AS (
    SELECT trace_id, seq,
        unnest(regexp_extract_all(concat(text, args, output, reply), '\[REDACTED:([a-z-]+)\]', 1)) AS secret,
        CASE
            WHEN kind = 'message' THEN format('the {} message', author)
            WHEN kind <> 'tool_call' THEN 'the ' || kind
            WHEN contains(args, '[REDACTED:') THEN concat_ws(' ', 'the arguments of', tool, files[1].path)
            ELSE concat_ws(' ', 'the output of', tool, files[1].path)
        END AS place,
        regexp_matches(files[1].path, $sample_files) AS in_sample
    FROM events WHERE redactions > 0 AND kind NOT IN ('file', 'exchange') AND NOT copied
)
SELECT trace_id, min(seq) AS seq,
    if(secret IN $guessed_secrets OR bool_and(in_sample IS TRUE), 'warning', 'error') AS severity,
    format('{} at #{} held [REDACTED:{}]{}; if it is real, replace it', arg_min(place, seq), min(seq), secret,
        if(count(DISTINCT seq) > 1, format(', and so did {} later', count(DISTINCT seq) - 1), '')) AS message
FROM marks GROUP BY trace_id, secret
