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
WITH placed AS (
    SELECT *, lead(program) OVER call AS next_program, '<<' IN [r.op FOR r IN redirects] AS has_here_document,
        coalesce(contains(lag(spelled) OVER call, '$(' || program), false) AS is_substituted
    FROM shell_commands WHERE status <> 'denied'
    WINDOW call AS (PARTITION BY trace_id, seq ORDER BY place)
),
judged AS (
    SELECT *, CASE
        WHEN (program IN ('echo', 'printf') OR program IN ('cat', 'tee') AND has_here_document)
            AND (writes OR program = 'tee' OR piped_out AND next_program = 'tee') THEN 'write'
        WHEN says(line, 'editing_command') THEN 'edit'
        WHEN piped_in OR writes OR is_substituted OR piped_out AND next_program NOT IN $viewers THEN NULL
        WHEN trace_id IN (SELECT trace_id FROM events WHERE seq = 0 AND trace_agent IN $shell_only_agents) THEN NULL
        WHEN says(line, 'reading_command') THEN 'read'
        WHEN says(line, 'name_search') THEN 'glob'
        WHEN says(line, 'plain_listing') THEN 'list'
    END AS better
    FROM placed
)
SELECT DISTINCT ON (trace_id, seq) trace_id, seq, 'suboptimal-tool-usage' AS type,
    if(program IN ('ls', 'awk'), 'info', 'warning') AS severity,
    format('ran {} at #{}; the {} tool does that', quoted(spelled), seq, better) AS message
FROM judged WHERE better IS NOT NULL
ORDER BY severity DESC, place
