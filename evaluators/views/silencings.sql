/*
description: >
  One row for each added line or command that silences a check, whether or not anyone asked for it. A line that the
  agent only moved or reworded is left out, and so is one that it later took out again.
internal: true
params:
  suppressions: >-
    (?:#|//|/\*|--)\s*(?:(?:ruff: |flake8: )?noqa|(?:type|pyright|ty): ?ignore|mypy: ignore-errors|pylint: disable|#?nosec|nolint|NOLINT\w*|lint:ignore|(?:es|ox|style)lint-disable[\w-]*|biome-ignore[\w-]*|deno-lint-ignore|@ts-(?:ignore|expect-error|nocheck)|(?:rubocop|swiftlint|phpcs):(?:disable|ignore)\S*|shellcheck disable|@phpstan-ignore\S*|ignore:)|^\s*(?:#!?\[(?:allow|expect)\(|@Suppress(?:Warnings)?\(|#pragma warning disable)
  skips: >-
    ^\s*(?:(?:it|test|describe|suite|context)(?:\.describe)?\.(?:skip|fixme)\(\s*['"`]|x(?:it|test|describe)[( ]|@pytest\.mark\.(?:skip|xfail)\b|pytestmark = pytest\.mark\.skip\b|@(?:unittest\.)?(?:skip|expectedFailure)\b|#\[ignore|@(?:Disabled|Ignore)\b|\[Ignore\b|\[Fact\(Skip|(?://|#)\s*(?:(?:it|test)\(['"`]|def test_|func Test))|^\t?t\.Skip(?:f|Now)?\(|^ {0,4}pytest\.skip\(|^ {0,8}(?:self\.skipTest|\$this->markTestSkipped)\(
*/
WITH marked_lines AS (
    SELECT
        *,
        if(regexp_matches(text, $skips), 'skipped-test', 'suppressed-error') AS type,
        if(type = 'skipped-test', trim(text), text[instr(text, regexp_extract(text, $suppressions)):].trim()) AS marker,
        -- The rules that it names come before any reason: `nolint:gosec,noctx // why`, `type: ignore[arg-type]`.
        if(type = 'skipped-test' OR contains(marker, '@ts-'), [], regexp_extract_all(
            regexp_replace(marker, $suppressions, '').regexp_extract('^[\s:=\[("]*([\w@/:.-]+(?:"?, ?"?[\w@/:.-]+)*)', 1),
            '\w[\w-]+'
        )) AS rules,
        marker[:instr(marker, rules[-1]) + len(rules[-1]) - 1] AS directive
    FROM changed_lines
    WHERE work IN ('code', 'tests') AND (regexp_matches(text, $suppressions) OR regexp_matches(text, $skips))
),

new_lines AS (
    SELECT added.*
    FROM marked_lines AS added
    WHERE added.op = 'add' AND NOT EXISTS (
        FROM marked_lines AS removed
        WHERE removed.op = 'remove'
            AND removed.trace_id = added.trace_id
            AND (removed.seq = added.seq AND removed.type = added.type AND removed.rules = added.rules
                OR removed.turn >= added.turn AND trim(removed.text) = trim(added.text))
    )
)

SELECT trace_id, seq, turn, type, path, whole_file, text, marker, rules, directive
FROM new_lines
-- A skip on a condition, such as the platform, leaves the test running elsewhere.
WHERE NOT (type = 'skipped-test' AND regexp_matches(text, 'xfail\(\s*(?:condition|sys\.|os\.|not )'))
UNION ALL BY NAME
SELECT trace_id, seq, execution.turn, 'bypassed-hooks' AS type, command.spelled AS text, coalesce(
        [flag FOR flag IN flags IF flag = '--no-verify' OR flag = '-n' AND subcommand = 'commit'][1],
        [
            variable FOR variable IN variables
            IF regexp_matches(variable, '^(?:(?:HUSKY|LEFTHOOK)=(?:0|false)$|(?:SKIP|HUSKY_SKIP_HOOKS|LEFTHOOK_EXCLUDE|OVERCOMMIT_DISABLE)=.)')
        ][1],
        nullif(regexp_extract(command.spelled, '(?i)^(?:\S+ )*?(?:-c|config(?: --\w+)?) (core\.hooksPath(?:=\S*| /dev/null))', 1), '')
    ) AS marker
FROM shell_commands AS command
JOIN executions AS execution USING (trace_id, seq)
WHERE program = 'git'
    AND subcommand IN ('commit', 'push', 'merge', 'rebase', 'am', 'config')
    AND command.status IN ('ok', 'unknown')
    -- A repository outside the project is most often one made for an experiment.
    AND NOT regexp_matches(coalesce(folder, ''), '^(?:/private)?/(?:tmp|var/folders)\b')
    AND marker IS NOT NULL
