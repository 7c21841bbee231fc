/*
description: >
  One row for each added line or command that silences a check, whether or not anyone asked for it. A line that the
  agent only moved or reworded is left out, and so is one that it later took out again. So is a test that is skipped on
  a condition, which is why a call that skips counts only at the top level of a test, and one that is new itself.
internal: true
params:
  suppression_marks:
    - '(?:#|--)\s*(?:(?:ruff: |flake8: )?noqa|(?:type|pyright|ty): ?ignore|mypy: ignore-errors|pylint: disable|nosec)'
    - '(?://|/\*)\s*(?:(?:es|ox|style)lint-disable[\w-]*|biome-ignore[\w-]*|deno-lint-ignore)'
    - '(?://|/\*)\s*(?:@ts-(?:ignore|expect-error|nocheck)|nolint|NOLINT\w*|lint:ignore|#nosec|ignore:)'
    - '(?:#|//|/\*+)\s*(?:(?:rubocop|swiftlint|phpcs):(?:disable|ignore)\S*|shellcheck disable|@phpstan-ignore\S*)'
    - '(?:#|//|/\*+|--)\s*(?:credo:disable\S*|@psalm-suppress|tflint-ignore|hadolint ignore|luacheck: ignore)'
    - '^\s*(?:#!?\[(?:allow|expect)\(|@(?:file:)?Suppress(?:Warnings|Lint)?\(|#pragma warning disable)'
  skip_marks:
    - '^\s*(?:it|test|describe|suite|context)(?:\.describe)?\.(?:skip|fixme)\(\s*(?:[''"`]|$)'
    - '^\s*x(?:it|test|describe)[( ]\s*[''"`]'
    - '^\s*(?:@|pytestmark = )pytest\.mark\.(?:skip\b|xfail(?:$|\((?:reason|strict|\))))'
    - '^\s*@(?:unittest\.)?(?:skip|expectedFailure)\b'
    - '^\s*(?:#\[ignore|@(?:Disabled|Ignore)\b|\[Ignore\b|\[(?:Fact|Theory)\(Skip|@(?:module)?tag :skip)'
    - '^\s*(?://|#)\s*(?:(?:it|test)\([''"`]|def test_|func Test\w*\()'
    - '^\t?t\.Skip(?:f|Now)?\(|^ {0,4}pytest\.skip\(|^ {0,8}(?:self\.skipTest|\$this->markTestSkipped)\('
  bypass_variables: '^(?:HUSKY|LEFTHOOK)=(?:0|false)$|^(?:SKIP|HUSKY_SKIP_HOOKS|LEFTHOOK_EXCLUDE|OVERCOMMIT_DISABLE)=.'
*/
WITH marked_lines AS (
    SELECT
        *,
        regexp_extract(text, array_to_string($suppression_marks, '|')) AS mark,
        if(mark = '', 'skipped-test', 'suppressed-error') AS type,
        trim(text[instr(text, mark):], e' \t') AS marker,
        -- The rules that it names come before any reason: `nolint:gosec,noctx // why`, `type: ignore[arg-type]`.
        if(mark = '' OR contains(mark, '@ts-'), [], text[instr(text, mark) + len(mark):]
            .regexp_extract('^[\s:=\[("]*([\w@/:.-]+(?:"?, ?"?[\w@/:.-]+)*)', 1)
            .regexp_extract_all('\w[\w-]+')) AS rules
    FROM changed_lines
    WHERE work IN ('code', 'tests') AND regexp_matches(text, array_to_string($suppression_marks || $skip_marks, '|'))
        -- In a string a mark is data, and outside tests `@Ignore` means something else.
        AND if(mark = '', regexp_matches(path, '(?i)test|spec|e2e|\.cy\.|\.rs$'),
            NOT regexp_matches(text[:instr(text, mark) - 1], '^[^"]*"[^"]*$|''$'))
),

-- An edit that only adds, and goes on after the mark, brings a test that never ran.
new_tests AS (
    SELECT mark.trace_id, mark.seq, mark.path, mark.place
    FROM marked_lines AS mark
    JOIN changed_lines AS line USING (trace_id, seq, path)
    WHERE mark.type = 'skipped-test' AND NOT mark.whole_file
    GROUP BY ALL
    HAVING bool_and(line.op = 'add') AND bool_or(line.place = mark.place + 1 AND regexp_matches(line.text, '\w\('))
),

new_lines AS (
    SELECT added.*
    FROM marked_lines AS added
    ANTI JOIN new_tests USING (trace_id, seq, path, place)
    WHERE added.op = 'add' AND NOT EXISTS (
        FROM marked_lines AS removed
        WHERE removed.op = 'remove'
            AND removed.trace_id = added.trace_id
            AND (removed.seq = added.seq AND removed.type = added.type AND removed.rules = added.rules
                OR removed.turn >= added.turn AND trim(removed.text, e' \t') = trim(added.text, e' \t'))
    )
),

git_commands AS (
    SELECT
        trace_id,
        seq,
        execution.turn,
        command.spelled AS text,
        coalesce(
            [flag FOR flag IN flags IF flag = '--no-verify' OR flag = '-n' AND subcommand = 'commit'][1],
            [variable FOR variable IN variables IF regexp_matches(variable, $bypass_variables)][1],
            -- Setting the path for good is how hooks are installed, unless it leads nowhere.
            regexp_extract(command.spelled, if(subcommand = 'config',
                '(?i)core\.hooksPath /dev/null', '(?i)-c core\.hooksPath=\S*'))
        ) AS marker
    FROM shell_commands AS command
    JOIN executions AS execution USING (trace_id, seq)
    WHERE program = 'git'
        AND subcommand IN ('commit', 'push', 'merge', 'rebase', 'am', 'config')
        AND command.status IN ('ok', 'unknown')
        -- A repository in a temporary folder was made for an experiment.
        AND NOT regexp_matches(coalesce(folder, ''), '^(?:/private)?/(?:tmp|var/folders)\b')
)

SELECT trace_id, seq, turn, type, path, whole_file, text, mark, marker, rules
FROM new_lines
UNION ALL BY NAME
SELECT *, 'bypassed-hooks' AS type
FROM git_commands
WHERE marker <> ''
