/*
description: >
  One row for each of the `shell_commands` that ran or may have, with its own `result`, as far as the line's status and
  output show that. It `may_be_skipped` if the line failed, perhaps at an earlier command.
internal: true
*/
WITH heard AS (
    SELECT
        command.*,
        call.exit_code,
        checked.result AS check_result,
        min(place) FILTER (program = 'set' AND '-e' IN flags) OVER (PARTITION BY trace_id, seq) < place
            AS stops_at_errors,
        min(place) FILTER (program = 'set' AND 'pipefail' IN args) OVER (PARTITION BY trace_id, seq) < place
            AS hears_pipes,
        -- Only the last command of a pipeline has its exit status heard.
        (NOT piped_out OR hears_pipes IS TRUE) AND '&' NOT IN wrappers AND follows IS DISTINCT FROM '$(' AS is_heard
    FROM shell_commands AS command
    JOIN (SELECT trace_id, seq, exit_code FROM acting_calls) AS call USING (trace_id, seq)
    LEFT JOIN check_runs AS checked USING (trace_id, seq, place)
    WHERE status <> 'denied'
),

-- In a chain, each command runs only if those before it have succeeded.
chained AS (
    SELECT
        *,
        count(*) FILTER (follows = '||' OR follows = ';' AND stops_at_errors IS NOT TRUE)
            OVER (PARTITION BY trace_id, seq ORDER BY place) AS chain
    FROM heard
),

weighed AS (
    SELECT
        *,
        chain = max(chain) OVER line AS ends_line,
        bool_or(follows = '||') OVER whole_chain IS TRUE AS is_fallback,
        if(is_heard, max(place) OVER whole_chain, 0) AS guards_to,
        bool_or(is_heard AND check_result = 'failed') OVER earlier IS TRUE AS is_stopped,
        bool_or(check_result <> 'unknown') OVER later IS TRUE AS let_a_check_run,
        max(place) FILTER (is_heard) OVER whole_chain AS last_heard,
        is_heard AND check_result IS DISTINCT FROM 'passed' AND NOT let_a_check_run
            AND NOT (edits OR looks AND NOT says(line, 'answering_command') OR says(line, 'preparing_command'))
            AS may_fail
    FROM chained
    WINDOW
        line AS (PARTITION BY trace_id, seq),
        whole_chain AS (PARTITION BY trace_id, seq, chain),
        earlier AS (whole_chain ORDER BY place ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING),
        later AS (whole_chain ORDER BY place ROWS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING)
)

SELECT
    trace_id,
    seq,
    place,
    guards_to,
    if(program LIKE '$%', NULL, regexp_replace(program, '^(python|pip)[\d.]+$', '\1')) AS program,
    operands,
    flags,
    wrappers,
    variables,
    spelled,
    coalesce(nullif(in_checkout(folder || '/').rtrim('/'), ''), if(folder IS NULL, NULL, '.')) AS folder,
    dry_run OR args IN (['--version'], ['-V'], ['-h'])
        OR program = 'pytest' AND list_has_any(flags, ['--collect-only', '--co', '--fixtures', '--markers'])
        OR program = 'just' AND list_has_any(flags, ['-n', '-s', '--show', '-l', '--list']) AS dry_run,
    exit_code IS NOT DISTINCT FROM 1 AND says(line, 'answering_command') AS only_answers,
    status = 'error' AND ends_line
        AND count_if(may_fail) OVER (PARTITION BY trace_id, seq, chain ORDER BY place) > may_fail::INTEGER
        AS may_be_skipped,
    CASE
        WHEN check_result = 'failed' THEN 'failed'
        WHEN check_result = 'passed' AND NOT is_fallback OR is_heard AND let_a_check_run THEN 'ok'
        WHEN NOT (is_heard AND ends_line) OR is_fallback THEN 'unknown'
        WHEN status = 'ok' THEN 'ok'
        WHEN status = 'error' AND place = last_heard AND NOT may_be_skipped THEN 'failed'
        ELSE 'unknown'
    END AS result
FROM weighed
WHERE NOT is_stopped
