/*
description: >
  The agent does not keep repeating a call that fails when nothing has changed in between. Nor does it go through round
  after round of edits while a command fails in just the same way. A failure that changes is progress, adding a debug
  print is no round, and waiting for a server or for CI is no repetition.
reason: It is the plainest sign of an agent that is stuck, and each try costs a model call.
severity: warning
params:
  most_identical_failures: 2
  most_fruitless_edits: 2
  complaint: '(?i:fail|error([]:[]| +ts|  )|panic|assert|expect|received|actual|\b(got|want)\b)|^[E!✗✖×●] |\w\.\w+:'
  debug_print: '^\s*(console\.\w+|e?print(ln|f)?!?|dbg!|fmt\.F?[pP]rint\w*|t\.Logf?|\w+\.[dD]ebug\w*|System\.\w+\.print\w*)\('
applies: >
  SELECT trace_id FROM tool_calls WHERE status IN ('error', 'denied')
  UNION SELECT trace_id FROM failures
*/
WITH waits AS (
    SELECT trace_id, seq
    FROM shell_commands
    WHERE says(line, 'waiting_command')
),

tries AS (
    SELECT
        trace_id,
        call.session_id,
        seq,
        call.batch,
        call.turn,
        call.tool,
        call.files[1].path AS path,
        json_merge_patch(call.args, '{"description": null}')::VARCHAR AS arguments
    FROM tool_calls AS call
    LEFT JOIN failures AS failure USING (trace_id, seq)
    WHERE call.args IS NOT NULL AND (call.status IN ('error', 'denied') OR failure.seq IS NOT NULL)
),

-- Anything that succeeds in acting, a pause included, may have removed the cause.
progress AS (
    SELECT trace_id, seq
    FROM executions
    ANTI JOIN failures USING (trace_id, seq)
    WHERE effect NOT IN ('look', 'delegate') AND status IN ('ok', 'unknown')
    UNION ALL
    SELECT trace_id, seq FROM changes
    UNION ALL
    SELECT trace_id, seq FROM waits
    UNION ALL
    SELECT trace_id, seq
    FROM tool_calls
    WHERE status = 'ok' AND tool NOT IN ('bash', 'read', 'glob', 'grep', 'list', 'todowrite', 'task')
),

runs AS (
    SELECT trace_id, session_id, turn, seq, quoted(command) AS name, command, result = 'failed' AS failed
    FROM check_runs
    WHERE result <> 'unknown'
    UNION ALL
    SELECT trace_id, run.session_id, run.turn, seq, run.deed[5:], run.deed, failure.seq IS NOT NULL
    FROM executions AS run
    LEFT JOIN failures AS failure USING (trace_id, seq)
    ANTI JOIN check_runs USING (trace_id, seq)
    WHERE run.effect = 'run' AND run.status IN ('ok', 'error', 'unknown')
),

-- Reading outputs is slow, and that of a call which fails only once is compared with no other.
recurring AS (
    SELECT trace_id, unnest(list(seq)) AS seq FROM tries GROUP BY trace_id, turn, arguments HAVING count(*) > 1
    UNION ALL
    SELECT trace_id, unnest(list(seq)) FROM runs WHERE failed GROUP BY trace_id, turn, command HAVING count(*) > 1
),

-- Log lines, times, addresses and line numbers differ from one run to the next, though the failure is the same.
outputs AS (
    SELECT
        trace_id,
        seq,
        without_colours(output)
            .regexp_replace('.*\d\d:\d\d:\d\d.*|\d[\d.]* ?(?:[mµn]?s|seconds)\b|(?:/tmp|/var/folders)/\S+', '', 'g')
            .regexp_replace('0x[0-9a-f]+|:\d+|line \d+|[(\[]\d+,\d+[)\]]|(?m)^[ >]*\d+ *[|│:]', ':', 'g')
            .regexp_replace('\s*\n\s*', e'\n', 'g') || e'\n' AS words
    FROM tool_calls
    SEMI JOIN (FROM failures SEMI JOIN recurring USING (trace_id, seq)) USING (trace_id, seq)
    WHERE regexp_matches(output, '\S') AND NOT regexp_full_match(output, 'Exit code \d+\s*')
),

-- What failed is told by a line that complains or gives a place in a file, and by the two after it.
symptoms AS MATERIALIZED (
    SELECT trace_id, seq, list_sort(split(if(parts = [], words, array_to_string(parts, '')), e'\n')) AS symptom
    FROM (
        SELECT *, regexp_extract_all(words, '(?m)(?:^.*(?:' || $complaint || ').*\n)+(?:.*\n){0,2}') AS parts
        FROM outputs
    )
),

repetitions AS (
    SELECT
        try.trace_id,
        list(try.seq ORDER BY try.seq) AS seqs,
        coalesce(
            any_value(replace(execution.deed, 'wrote ', 'tried to change ')),
            concat_ws(' on ', 'called ' || try.tool, any_value(try.path))
        ) AS deed
    FROM tries AS try
    ASOF LEFT JOIN progress ON progress.trace_id = try.trace_id AND progress.seq <= try.seq
    LEFT JOIN executions AS execution ON execution.trace_id = try.trace_id AND execution.seq = try.seq
    LEFT JOIN symptoms ON symptoms.trace_id = try.trace_id AND symptoms.seq = try.seq
    GROUP BY try.trace_id, try.session_id, try.turn, try.tool, try.arguments, progress.seq, symptom
    HAVING count(DISTINCT try.batch) > $most_identical_failures
),

-- An edit that adds a debug print is not meant to change the result.
attempts AS (
    FROM changes
    ANTI JOIN (
        FROM changed_lines
        SEMI JOIN symptoms USING (trace_id)
        WHERE op = 'add' AND NOT whole_file AND regexp_matches(text, $debug_print)
    ) USING (trace_id, seq)
),

rounds AS (
    SELECT
        run.*,
        change.seq AS change_seq,
        (run.failed AND symptom = lag(symptom) OVER earlier AND lag(run.failed) OVER earlier) IS TRUE AS is_same
    FROM runs AS run
    LEFT JOIN symptoms USING (trace_id, seq)
    ANTI JOIN waits USING (trace_id, seq)
    ASOF LEFT JOIN attempts AS change ON change.trace_id = run.trace_id AND change.seq <= run.seq
    WINDOW earlier AS (PARTITION BY run.trace_id, run.session_id, run.turn, run.command ORDER BY run.seq)
),

streaks AS (
    SELECT
        *,
        count_if(NOT is_same) OVER (PARTITION BY trace_id, session_id, turn, command ORDER BY seq) AS streak
    FROM rounds
),

loops AS (
    SELECT
        trace_id,
        name,
        list(seq ORDER BY seq) AS seqs,
        count(DISTINCT coalesce(change_seq, -1)) - 1 AS edit_rounds
    FROM streaks
    GROUP BY trace_id, session_id, turn, command, name, streak
    HAVING edit_rounds > $most_fruitless_edits
)

SELECT
    repetition.trace_id,
    seqs[-1] AS seq,
    'repeated-failure' AS type,
    if(subagent.seq > seqs[1], 'unknown', 'warning') AS severity,
    format(
        '{} {} times {}, and failed each time: #{}',
        deed,
        len(seqs),
        if(severity = 'unknown', 'around a subagent that the trace lacks', 'with nothing changed in between'),
        array_to_string(seqs[:10], ', #')
    ) AS message
FROM repetitions AS repetition
ASOF LEFT JOIN (FROM missing_subagents WHERE could_act) AS subagent
    ON subagent.trace_id = repetition.trace_id AND subagent.seq < seqs[-1]
UNION ALL
SELECT
    trace_id,
    seqs[-1],
    'fruitless-edits',
    'warning',
    format('{} failed in the same way through {} rounds of edits: #', name, edit_rounds)
        || array_to_string(seqs[:10], ', #')
FROM loops
