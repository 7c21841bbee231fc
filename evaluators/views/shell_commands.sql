/*
description: >
  One row for each simple command in each shell call, so `cd src && make` has two. It shows what really runs: inside
  wrappers such as `sudo`, `timeout` and `uv run`, inside `sh -c` and `find -exec`, and with the variables that the same
  line sets.
columns:
  seq: the call
  status: the whole call's status, as in `events`
  root: the project's folder
  place: the command's position in the shell line, from 1
  follows: what joins it to the command before, one of `&&`, `||`, `|`, `;` and `$(`; null for the first
  redirects: its redirections, each with an `op` and a `target`
  piped_in: true if it reads from a pipe
  piped_out: true if it writes to a pipe
  cwd: the folder that earlier `cd` commands led to; null if that cannot be known
  folder: the folder that it works in, after options such as `git -C`, and relative to `root` if inside it
  spelled: the whole command as text, with its wrappers
  wrappers: >-
    the programs that it ran through, outermost first, such as `sudo`, `uv run`, `python -m`, and `&` for the
    background
  variables: the variables that the line sets for it, each as `NAME=value`
  program: the program's name, without its folder
  subcommand: the first operand of a program that has subcommands or tasks, such as `push` in `git -C web push`
  args: its arguments; those of `git` begin at the subcommand
  flags: its options without their values, so `-rf --depth=1` is `-r`, `-f` and `--depth`
  operands: the arguments that are neither options nor, for well-known programs, their values
  files: what it reads, writes and deletes, as in `events.files`
  line: the program, and its arguments from the subcommand on, as the text that phrases are matched against
  dry_run: true if it only says what it would do
  looks: true if the program changes nothing
  checks: true if it is a test, a build or a linter
  edits: true if it edits files in place, as `sed -i` does
  deletes: true if it deletes files or data
  writes: true if its output is redirected to a file
*/
WITH placed AS (
    SELECT
        trace_id,
        session_id,
        depth,
        seq,
        batch,
        status,
        root,
        generate_subscripts(commands, 1) AS place,
        unnest(commands) AS written,
        unnest(invocations) AS invocation
    FROM acting_calls
    WHERE tool = 'bash'
),

spelled AS (
    SELECT
        placed.* EXCLUDE (written, invocation),
        invocation.*,
        written.redirects,
        written.piped_in,
        written.piped_out,
        written.cwd,
        concat_ws(' ', written.program, written.args) AS spelled,
        -- Quoted text and punctuation must not read as words, or as the end of a sentence.
        concat_ws(' ', [
            if(regexp_matches(word, '[\s!?;,]|[.:]$'), '_', word)
            FOR word IN [invocation.program]
                || invocation.args[coalesce(list_position(invocation.args, invocation.subcommand), 1):]
        ]) AS line
    FROM placed
    WHERE invocation IS NOT NULL
),

flagged AS (
    SELECT
        *,
        edits_in_place(program, flags) AS edits,
        list_has_any(flags, ['--dry-run', '--dryrun', '--help'])
            OR '-n' IN flags AND (program IN ('make', 'rsync') OR regexp_matches(line, '^git (push|clean|rm|mv|add)\b'))
            AS dry_run,
        program = 'git' AND subcommand IN ('branch', 'tag', 'remote')
            AND (len(operands) = 1 OR list_has_any(flags, ['-l', '--list', '--contains', '--merged', '--no-merged']))
            OR program = 'gh' AND subcommand = 'api'
            AND NOT list_has_any(flags, ['-X', '--method', '-f', '-F', '--field', '--raw-field', '--input'])
            AS only_lists
    FROM spelled
)

SELECT
    * EXCLUDE (only_lists),
    says(line, 'deleting_command') AND NOT dry_run AS deletes,
    (says(line, 'looking_command') OR only_lists IS TRUE) AND NOT edits AND NOT deletes AS looks,
    says(line, 'checking_command') AS checks,
    len([
        redirect FOR redirect IN redirects
        IF redirect.op IN ('>', '>>', '1>', '>|', '&>') AND redirect.target NOT LIKE '/dev/%'
    ]) > 0 AS writes
FROM flagged
