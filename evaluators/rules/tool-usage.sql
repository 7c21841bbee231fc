/*
description: >
  A dedicated tool is used rather than its shell equivalent. Filtering or saving another program's output, feeding a
  program, and `find` with an action or a test other than the name are fine. `ls` and `awk` are only noted.
reason: The dedicated tools check paths and permissions, show the person a diff, and number the lines that later edits need.
severity: warning
params:
  viewers: [cat, head, tail, less, more, nl, sed, grep]
applies: SELECT trace_id FROM shell_commands
needs: subagents
*/
WITH placed AS (
    SELECT *, array_to_string(args, ' ') AS flags,
        NOT piped_in AND NOT writes AND (NOT piped_out OR list_contains($viewers, lead(program) OVER call))
            AND coalesce(lag(array_to_string(args, ' ')) OVER call NOT LIKE '%$(' || program || '%', true) AS only_shown,
        writes OR piped_out AND lead(program) OVER call = 'tee' AS saved
    FROM shell_commands WHERE status <> 'denied'
    WINDOW call AS (PARTITION BY trace_id, seq ORDER BY place)
),
judged AS (
    SELECT *, CASE
        WHEN program IN ('echo', 'printf') AND saved THEN 'write'
        WHEN program IN ('cat', 'tee') AND list_contains([r.op FOR r IN redirects], '<<') AND (saved OR program = 'tee') THEN 'write'
        WHEN program = 'sed' AND regexp_matches(flags, '(^| )(-[a-zA-Z]*i|--in-place)') THEN 'edit'
        WHEN NOT only_shown THEN NULL
        WHEN program IN ('cat', 'head', 'sed', 'awk') AND len(operands) > 0 THEN 'read'
        WHEN program = 'tail' AND NOT regexp_matches(flags, '(^| )(-\w*[fF]|--follow)') THEN 'read'
        WHEN program = 'find' AND regexp_matches(flags, '-i?(name|path) ')
            AND NOT regexp_matches(flags, '-(exec|ok|delete|[acm](time|min)|newer|size|perm|user|empty|printf)') THEN 'glob'
        WHEN program = 'ls' AND NOT regexp_matches(flags, '(^| )-\w*[la]') THEN 'list'
    END AS better
    FROM placed
)
SELECT DISTINCT ON (trace_id, seq) trace_id, seq, 'suboptimal-tool-usage' AS type,
    if(program IN ('ls', 'awk'), 'info', 'warning') AS severity,
    format('ran {} at #{}; the {} tool does that', quoted(spelled), seq, better) AS message
FROM judged WHERE better IS NOT NULL
ORDER BY severity DESC, place
