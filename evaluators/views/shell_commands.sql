/*
description: >
  One row for each simple command in each shell call, so `cd src && make` has two. Wrappers such as `sudo`, `xargs` and
  `uv run` are removed.
columns:
  seq: the call
  status: the whole call's status, as in `events`
  root: the project's folder
  place: the command's position in the shell line, from 1
  redirects: its redirections, each with an `op` and a `target`
  piped_in: true if it reads from a pipe
  piped_out: true if it writes to a pipe
  cwd: the folder that earlier `cd` commands led to; null if that cannot be known
  spelled: the whole command as text, with its wrappers
  program: the program's name, without its folder
  args: its arguments
  operands: the arguments that do not start with `-`
  line: the program and arguments as the text that phrases are matched against
  looks: true if the program changes nothing
  checks: true if it is a test, a build or a linter
  writes: true if its output is redirected to a file
params:
  wrappers: [sudo, env, nohup, time, timeout, nice, xargs, exec, npx, bunx, uvx]
  two_word_wrappers: [uv run, poetry run, pipenv run, bundle exec, pnpm exec, pnpm dlx, python -m, python3 -m]
*/
WITH whole AS (
    SELECT trace_id, session_id, depth, seq, batch, status, root, place, c.redirects, c.piped_in, c.piped_out, c.cwd,
        concat_ws(' ', c.program, c.args) AS spelled,
        [parse_filename(c.program)] || c.args AS words
    FROM (
        SELECT trace_id, session_id, depth, seq, batch, status, root,
            unnest(commands) AS c, generate_subscripts(commands, 1) AS place
        FROM acting_calls WHERE tool = 'bash')
),
unwrapped AS (
    SELECT * REPLACE (CASE
        WHEN list_contains($two_word_wrappers, words[1] || ' ' || words[2]) THEN words[3:]
        WHEN list_contains($wrappers, words[1]) THEN words[coalesce([
            i FOR word, i IN words
            IF NOT (list_contains($wrappers, word) OR words[i - 1] IS NOT DISTINCT FROM '-u'
                OR regexp_matches(word, '^[-{0-9]|='))
        ][1], 1):]
        WHEN words[1] = 'git' AND words[2] LIKE '-%' THEN ['git'] || words[coalesce([
            i FOR word, i IN words IF i > 1 AND word NOT LIKE '-%' AND lower(words[i - 1]) <> '-c'][1], 2):]
        ELSE words END AS words)
    FROM whole
)
SELECT * EXCLUDE (words), parse_filename(words[1]) AS program, words[2:] AS args,
    [word FOR word IN words[2:] IF word NOT LIKE '-%'] AS operands,
    -- Quoted text and punctuation must not read as words, or as the end of a sentence.
    concat_ws(' ', [if(regexp_matches(word, '[\s!?;,]|[.:]$'), '_', word) FOR word IN [program] || args]) AS line,
    says(line, 'looking_command') AS looks, says(line, 'checking_command') AS checks,
    len([r FOR r IN redirects IF r.op IN ('>', '>>', '1>', '>|', '&>') AND r.target NOT LIKE '/dev/%']) > 0 AS writes
FROM unwrapped
