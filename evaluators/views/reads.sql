/*
description: One row for each successful read of a file, by any means. Reads in history that a fork copied are included.
columns:
  seq: the event that read it
  path: the file
  via: how it was read, as in `events.files`
  is_context: true if the file is in one of the `context_folders`
  names: >-
    the names that the file matches. A context file has its path, its other name in `renamed_files`, and each of its
    folders as a file, so `standards/code.md` also matches `standards.md`. A wildcard in a shell line matches the
    `renamed_files` that it fits
params:
  context_folders: [.opencode/context, .config/opencode/context]
  renamed_files:
    - [standards/code.md, standards/code-quality.md]
    - [standards/docs.md, standards/documentation.md]
    - [standards/tests.md, standards/test-coverage.md]
    - [workflows/review.md, workflows/code-review.md]
    - [workflows/delegation.md, workflows/task-delegation.md]
*/
-- Copied history is included: a fork knows what its original had read.
WITH found AS (
    SELECT * EXCLUDE (file), file.path, file.via
    FROM (
        SELECT trace_id, session_id, depth, seq, batch, turn, unnest(files) AS file FROM events
        -- When a line of several commands fails, the last is taken to be the one at fault.
        WHERE CASE WHEN coalesce(status, 'ok') IN ('ok', 'unknown') THEN true
            ELSE exit_code <> 0 AND len(commands) > 1 AND NOT says(commands[-1].program, 'looking_command') END)
    WHERE file.op = 'read'
),
-- Few files are read many times. `min` keeps the test from being moved before the grouping.
context AS (
    SELECT path, via,
        [path] || [path[:cut - 1] || '.md' FOR cut IN range(1, len(path))
            IF path[cut] = '/' AND path_inside(path[:cut - 1], $context_folders)]
        || [replace(path, pair[1], pair[2]) FOR pair IN $renamed_files IF path_ends_with(path, pair[1])]
        || [replace(path, pair[2], pair[1]) FOR pair IN $renamed_files IF path_ends_with(path, pair[2])]
        || [regexp_replace(path, '[^/]*/[^/]*$', '') || name FOR name IN flatten($renamed_files)
            IF via = 'shell' AND name GLOB regexp_extract(path, '[^/]*/[^/]*$')] AS names
    FROM (SELECT path, via FROM found GROUP BY ALL HAVING path_inside(min(path), $context_folders))
)
SELECT found.*, context.names IS NOT NULL AS is_context, coalesce(context.names, [path]) AS names
FROM found LEFT JOIN context USING (path, via)
