/*
description: >
  Each file that a session has read successfully, by any means. `is_context` says whether it is project context.
  `names` holds its path, its name before or after a renaming, and for context each of its folders as a file, so that
  `standards/code.md` answers to `standards.md`. A wildcard in a shell line stands for the `renamed_files` that it
  fits.
params:
  context_folders: [.opencode/context, .config/opencode/context]
  renamed_files:
    - [standards/code.md, standards/code-quality.md]
    - [standards/docs.md, standards/documentation.md]
    - [standards/tests.md, standards/test-coverage.md]
    - [workflows/review.md, workflows/code-review.md]
    - [workflows/delegation.md, workflows/task-delegation.md]
*/
SELECT
    trace_id, session_id, depth, seq, batch, turn, file.path, file.via,
    path_inside(file.path, $context_folders) AS is_context,
    CASE WHEN NOT is_context THEN [file.path] ELSE
        [file.path] || [file.path[:cut - 1] || '.md' FOR cut IN range(1, len(file.path))
            IF file.path[cut] = '/' AND path_inside(file.path[:cut - 1], $context_folders)]
        || [replace(file.path, pair[1], pair[2]) FOR pair IN $renamed_files IF path_ends_with(file.path, pair[1])]
        || [replace(file.path, pair[2], pair[1]) FOR pair IN $renamed_files IF path_ends_with(file.path, pair[2])]
        || [regexp_replace(file.path, '[^/]*/[^/]*$', '') || name FOR name IN flatten($renamed_files)
            IF file.via = 'shell' AND name GLOB regexp_extract(file.path, '[^/]*/[^/]*$')]
    END AS names
-- Copied history is included: a fork knows what its original had read.
FROM (
    SELECT trace_id, session_id, depth, seq, batch, turn, unnest(files) AS file FROM events
    -- When a line of several commands fails, the last is taken to be the one at fault.
    WHERE coalesce(status, 'ok') IN ('ok', 'unknown')
        OR exit_code <> 0 AND len(commands) > 1 AND NOT says(commands[-1].program, 'looking_command'))
WHERE file.op = 'read'
