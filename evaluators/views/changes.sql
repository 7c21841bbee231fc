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
SELECT
    trace_id, session_id, depth, seq, batch, turn, file.op, file.path, file.via,
    CASE
        WHEN path_inside(file.path, $scratch_folders) THEN 'scratch'
        WHEN regexp_matches(file.path, $prose_files) THEN 'docs'
        WHEN regexp_matches(file.path, $test_files) THEN 'tests'
        ELSE 'code'
    END AS work
FROM (
    SELECT trace_id, session_id, depth, seq, batch, turn, root, unnest(files) AS file,
        if(status = 'error', commands[:-2], commands) AS commands
    FROM acting_calls WHERE status IN ('ok', 'unknown') OR status = 'error' AND exit_code <> 0
)
WHERE file.op <> 'read'
    -- With no root, nothing is known to lie outside it.
    AND (root IS NULL OR NOT regexp_matches(file.path, '^([/~]|[A-Za-z]:/)'))
    AND (file.via NOT IN ('shell', 'move') OR file.op = 'write' AND len([
        c FOR c IN commands
        IF list_contains($text_writing_programs, c.program) AND NOT c.piped_in
            AND (c.piped_out OR any_path_ends_with([file.path], [parse_filename(r.target) FOR r IN c.redirects])
                OR c.program = 'sed')
    ]) > 0)
