/*
description: >
  The agent uses a dedicated tool rather than its shell equivalent. It may use the shell to filter or save another
  program's output, to feed a program, and for `find` with an action or a test other than the name. `ls` and `awk` have
  the severity `info`. An agent that has no tools for reading and searching may use its shell for them.
reason: >
  The dedicated tools check paths and permissions, show the user a diff, and number the lines that later edits need.
severity: warning
params:
  viewers: [cat, head, tail, less, more, nl, sed, grep]
  shell_only_agents: [codex]
applies: SELECT trace_id FROM shell_commands
needs: subagents
*/
WITH commands AS NOT MATERIALIZED (
    FROM shell_commands
    WHERE status <> 'denied' AND 'find' NOT IN wrappers
),

pipes AS (
    SELECT trace_id, seq, place, lead(program) OVER (PARTITION BY trace_id, seq ORDER BY place) AS next_program
    FROM commands
    SEMI JOIN (FROM shell_commands WHERE piped_out) USING (trace_id, seq)
),

placed AS (
    SELECT *, '<<' IN [redirect.op FOR redirect IN redirects] AS has_here_document
    FROM commands
    LEFT JOIN pipes USING (trace_id, seq, place)
),

replaceable AS (
    SELECT
        *,
        CASE
            WHEN (program IN ('echo', 'printf') OR program IN ('cat', 'tee') AND has_here_document)
                AND (writes OR program = 'tee' OR piped_out AND next_program = 'tee') THEN 'write'
            WHEN edits THEN 'edit'
            WHEN piped_in OR writes OR follows = '$(' OR piped_out AND next_program NOT IN $viewers THEN NULL
            WHEN trace_id IN (SELECT trace_id FROM events WHERE seq = 0 AND trace_agent IN $shell_only_agents) THEN NULL
            WHEN program IN ('cat', 'head', 'tail', 'sed', 'awk') AND operands <> []
                AND NOT (program = 'tail' AND list_has_any(flags, ['-f', '-F', '--follow'])) THEN 'read'
            WHEN program = 'find' AND list_has_any(flags, ['-name', '-iname', '-path', '-ipath'])
                AND list_has_all(
                    ['-name', '-iname', '-path', '-ipath', '-type', '-maxdepth', '-mindepth', '-not', '-o', '-prune', '-print'],
                    flags
                ) THEN 'glob'
            WHEN program = 'ls' AND NOT list_has_any(flags, ['-l', '-a', '-A', '--all']) THEN 'list'
        END AS better
    FROM placed
)

SELECT
    trace_id,
    seq,
    'suboptimal-tool-usage' AS type,
    if(program IN ('ls', 'awk'), 'info', 'warning') AS severity,
    format('ran {} at #{}; the {} tool does that', quoted(spelled), seq, better) AS message
FROM replaceable
WHERE better IS NOT NULL
QUALIFY row_number() OVER (PARTITION BY trace_id, seq ORDER BY severity DESC, place) = 1
