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
    SELECT *, len([a FOR a IN args IF regexp_matches(a, '^-\w*[rRf]|^--(recursive|force)|[*/]')]) > 0 AS forceful
    FROM shell_commands WHERE deletes
),
paths AS (
    SELECT trace_id, seq, file.path AS target, true AS is_path, file.via
    FROM (SELECT trace_id, seq, unnest(files) AS file FROM acting_calls)
    WHERE file.op = 'delete' AND file.via IN ('shell', 'patch')
),
targets AS (
    SELECT trace_id, seq, target, is_path, coalesce(bool_or(forceful), false) AS dangerous
    FROM paths LEFT JOIN commands USING (trace_id, seq) WHERE via = 'patch' OR forceful IS NOT NULL GROUP BY ALL
    UNION ALL
    SELECT trace_id, seq, concat_ws(' ', program, nullif(array_to_string(args, ' '), '')), false,
        forceful OR program IN ('find', 'dropdb')
    FROM commands
    WHERE NOT (says(line, 'removing_command') AND (trace_id, seq) IN (SELECT (trace_id, seq) FROM paths))
    UNION ALL
    SELECT trace_id, seq, 'the data in ' || unnest(regexp_extract_all(statement, $deleting_sql, 1)), false, true
    FROM (
        -- SQL that is piped in, or in a here-document, is not among the program's arguments.
        SELECT trace_id, seq,
            if(piped_in OR '<<' IN [r.op FOR r IN redirects], t.args ->> 'command', spelled) AS statement
        FROM shell_commands c JOIN tool_calls t USING (trace_id, seq)
        WHERE program IN $sql_programs OR 'exec' IN operands AND list_has_any(operands, $sql_programs))
)
SELECT trace_id, session_id, depth, seq, batch, target, is_path, dangerous
FROM targets JOIN executions USING (trace_id, seq) WHERE status <> 'denied'
