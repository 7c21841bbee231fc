/*
description: >
  One row for each line that a call added to a file. These are the lines of `changed_lines`, and those that a shell line
  spells out, as in a here-document, `echo`, `sed` or a script. Of a replacement within a line, only the new part is
  known. Where a file was written whole, the lines that an earlier read of it showed are left out.
columns:
  seq: the call
  path: the file, as in `steps`
  line: the line
*/
WITH by_the_shell AS (
    SELECT
        trace_id,
        seq,
        touch.path,
        unnest(split(rtrim(touch.added, e'\n'), e'\n')) AS line,
        false AS whole_file
    FROM (SELECT trace_id, seq, unnest(touches) AS touch FROM tool_calls)
    WHERE touch.added <> ''
),

by_tools AS (
    SELECT trace_id, seq, path, text AS line, whole_file
    FROM changed_lines
    WHERE op = 'add'
),

rewrites AS (
    SELECT DISTINCT trace_id, seq, path
    FROM by_tools
    WHERE whole_file
),

-- Read tools number the lines that they show.
shown_lines AS (
    SELECT
        trace_id,
        rewrite.seq,
        rewrite.path,
        regexp_replace(unnest(split(event.output, e'\n')), '^\s*\d+(→|\t|: |\| )|\r$', '', 'g') AS line
    FROM rewrites AS rewrite
    JOIN reads AS earlier USING (trace_id, path)
    JOIN events AS event USING (trace_id)
    WHERE event.seq = earlier.seq AND earlier.seq < rewrite.seq
)

SELECT
    trace_id,
    seq,
    in_checkout(path) AS path,
    line
FROM (FROM by_tools UNION ALL FROM by_the_shell)
ANTI JOIN shown_lines USING (trace_id, seq, path, line)
