/*
description: One row for each thing that a call tried to delete. Moving a file is not deleting it.
columns:
  seq: the call
  target: a file or folder, the data in a table, or a command such as `git clean` whose targets are not named
  is_path: true if the target is a file or folder
  dangerous: true if the deletion is recursive, is forced, uses a wildcard, is in another folder, or is of data
params:
  sql_programs: [psql, mysql, mariadb, sqlite3, duckdb, sqlcmd]
  deleting_sql: '(?i)\b(?:drop (?:table|database|schema)|truncate(?: table)?|delete from) (?:if exists )?\W*([\w.]+)'
*/
WITH commands AS (
    SELECT
        trace_id,
        seq,
        concat_ws(' ', program, nullif(array_to_string(args, ' '), '')) AS command,
        [file.path FOR file IN files IF file.op = 'delete'] AS paths,
        list_has_any(flags, ['-r', '-R', '-f', '--recursive', '--force'])
            OR program IN ('find', 'rimraf', 'dropdb')
            OR regexp_matches(array_to_string(args, ' '), '[*/]') AS dangerous
    FROM shell_commands
    WHERE deletes
),

statements_run AS (
    SELECT
        trace_id,
        seq,
        -- SQL that is piped in, or in a here-document, is not among the program's arguments.
        if(piped_in OR '<<' IN [redirect.op FOR redirect IN redirects], call.args ->> 'command', spelled) AS statement
    FROM shell_commands
    JOIN tool_calls AS call USING (trace_id, seq)
    WHERE program IN $sql_programs OR 'exec' IN operands AND list_has_any(operands, $sql_programs)
),

targets AS (
    SELECT trace_id, seq, unnest(if(paths = [], [command], paths)) AS target, paths <> [] AS is_path, dangerous
    FROM commands
    UNION ALL
    SELECT trace_id, seq, unnest([file.path FOR file IN files IF file.op = 'delete' AND file.via = 'patch']), true, false
    FROM acting_calls
    UNION ALL
    SELECT trace_id, seq, 'the data in ' || unnest(regexp_extract_all(statement, $deleting_sql, 1)), false, true
    FROM statements_run
)

SELECT trace_id, session_id, depth, seq, batch, target, is_path, bool_or(dangerous) AS dangerous
FROM targets
JOIN executions USING (trace_id, seq)
WHERE status <> 'denied'
GROUP BY ALL
