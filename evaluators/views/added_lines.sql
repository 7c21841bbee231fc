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
        contains(rtrim(touch.added, e'\n'), e'\n') AS may_be_whole
    FROM (SELECT trace_id, seq, unnest(touches) AS touch FROM tool_calls)
    WHERE touch.added <> ''
),

written AS (
    SELECT trace_id, seq, path, text AS line, whole_file AS may_be_whole
    FROM changed_lines
    WHERE op = 'add'
    UNION ALL
    FROM by_the_shell
),

last_reads AS (
    SELECT rewrite.*, earlier.seq AS read_seq
    FROM (SELECT DISTINCT trace_id, seq, path FROM written WHERE may_be_whole) AS rewrite
    ASOF JOIN reads AS earlier
        ON earlier.trace_id = rewrite.trace_id AND earlier.path = rewrite.path AND earlier.seq < rewrite.seq
)

SELECT trace_id, seq, in_checkout(path) AS path, line
FROM written
EXCEPT ALL
-- Read tools number the lines that they show.
SELECT
    last_read.trace_id,
    last_read.seq,
    in_checkout(last_read.path),
    regexp_replace(unnest(split(event.output, e'\n')), '^\s*\d+(→|\t|: |\| )|\r$', '', 'g')
FROM last_reads AS last_read
JOIN events AS event ON event.trace_id = last_read.trace_id AND event.seq = last_read.read_seq
