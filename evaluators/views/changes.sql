/*
description: >
  One row for each project file that a call changed. A failed or refused call changes nothing. A shell line counts if it
  writes text, but not if it moves or removes files or saves a program's output. When a line of several commands fails,
  the last command is assumed to be the one that failed.
columns:
  seq: the call
  op: either `write` or `delete`
  path: the file, relative to the project's folder if that is known
  via: how it was changed, as in `events.files`
  work: the kind of file (`code`, `docs`, `tests` or `scratch`), judged by its path
params:
  scratch_folders: [.tmp]
  prose_files: '(?i)\.(md|mdx|markdown|rst|adoc)$|(^|/)(readme|changelog|contributing|license)(\.txt)?$|(^|/)docs?/.*\.txt$'
  test_files: '(^|/)(tests?|__tests__|spec|e2e)/|(^|/)(test_[^/]*|conftest\.py)$|[._-](test|spec)\.\w+$|[a-z]Tests?\.\w+$'
  text_writing_programs: [cat, echo, printf, sed]
*/
WITH calls AS NOT MATERIALIZED (
    FROM acting_calls
    WHERE status IN ('ok', 'unknown') OR status = 'error' AND exit_code <> 0
),

-- Not from `shell_commands`, which costs far more than these few lines.
written_commands AS (
    SELECT trace_id, seq, status, generate_subscripts(commands, 1) AS place, unnest(commands).piped_in AS piped_in,
        unnest(invocations) AS invocation
    FROM calls
    WHERE tool = 'bash' AND 'write' IN [file.op FOR file IN flatten([each.files FOR each IN invocations])]
),

commands AS (
    SELECT
        trace_id,
        seq,
        invocation.files,
        edits_in_place(invocation.program, invocation.flags) AS edits,
        invocation.program IN $text_writing_programs AND NOT piped_in AS makes_text,
        lag(makes_text) OVER (PARTITION BY trace_id, seq ORDER BY place) AND piped_in AS gets_text
    FROM written_commands
    WHERE invocation IS NOT NULL
    QUALIFY status <> 'error' OR place < max(place) OVER (PARTITION BY trace_id, seq)
),

touched AS (
    SELECT trace_id, seq, unnest([file FOR file IN files IF file.op <> 'read' AND file.via NOT IN ('shell', 'move')]) AS file
    FROM calls
    UNION
    SELECT trace_id, seq, unnest([file FOR file IN files IF file.op = 'write' AND file.via = 'shell'])
    FROM commands
    WHERE edits OR makes_text OR gets_text
)

SELECT
    trace_id,
    session_id,
    depth,
    seq,
    batch,
    turn,
    file.op,
    file.path,
    file.via,
    CASE
        WHEN path_inside(file.path, $scratch_folders) THEN 'scratch'
        WHEN regexp_matches(file.path, $prose_files) THEN 'docs'
        WHEN regexp_matches(file.path, $test_files) THEN 'tests'
        ELSE 'code'
    END AS work
FROM touched
JOIN calls USING (trace_id, seq)
-- With no root, nothing is known to lie outside it.
WHERE (root IS NULL OR NOT is_outside(file.path)) AND NOT is_agents_note(file.path)
