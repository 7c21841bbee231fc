/*
description: >
  One row for each call that acts, whether or not it succeeded. These are shell commands, changes to files, and
  delegations, except those to one of the `discovery_agents`, which only find things.
columns:
  seq: the call
  tool: one of `bash`, `write`, `edit` and `task`
  subagent: the agent that a `task` call asked for
  status: the call's status, as in `events`
  exit_code: the exit code of a shell call
  effect: >-
    one of `look` (a shell line that changes nothing), `check` (a test, build or linter), `commit`, `run`, `release`,
    `change`, `delete` and `delegate`
  deed: what the call did, in words for a message, such as `wrote src/tax.js`
  names: the programs, operands and paths by which a user might refer to the call
params:
  discovery_agents: [ContextScout, ExternalScout, explore]
*/
WITH effects AS (
    SELECT *, CASE
        WHEN looks AND NOT writes THEN 'look'
        WHEN deletes THEN 'delete'
        WHEN checks THEN 'check'
        WHEN says(line, 'committing_command') THEN 'commit'
        WHEN says(line, 'releasing_command') THEN 'release'
        ELSE 'run' END AS effect
    FROM shell_commands
),
lines AS (
    SELECT trace_id, seq, arg_max(effect, rank) AS effect, arg_max(spelled, rank) AS command,
        list((place, [program] || operands[:2])) FILTER (effect <> 'look') AS deeds
    FROM (
        SELECT *,
            list_position(['look', 'check', 'commit', 'run', 'release', 'delete'], effect) * 1e9 + place AS rank
        FROM effects)
    GROUP BY ALL
),
written AS (SELECT trace_id, seq, min(path) AS path FROM changes WHERE via = 'shell' GROUP BY ALL)
SELECT trace_id, session_id, depth, seq, batch, turn, parent_seq, tool, subagent, status, exit_code,
    CASE
        WHEN tool = 'task' THEN 'delegate'
        WHEN lines.effect = 'delete' OR ('delete', 'patch') IN [(f.op, f.via) FOR f IN files] THEN 'delete'
        WHEN tool <> 'bash' OR written.path IS NOT NULL THEN 'change'
        ELSE coalesce(lines.effect, 'look')
    END AS effect,
    CASE
        WHEN tool = 'task' THEN 'delegated to ' || coalesce(subagent, 'a subagent')
        WHEN written.path IS NOT NULL THEN 'wrote ' || written.path || ' through the shell'
        WHEN tool = 'bash' THEN 'ran ' || coalesce(quoted(command), 'a command')
        ELSE if(files[1].op = 'delete', 'deleted ', 'wrote ') || coalesce(files[1].path, 'a file')
    END AS deed,
    list_concat(flatten([d[2] FOR d IN list_sort(deeds)]),
        flatten([[f.path] || parse_path(f.path) FOR f IN files IF f.op <> 'read'])) AS names
FROM acting_calls
LEFT JOIN lines USING (trace_id, seq)
LEFT JOIN written USING (trace_id, seq)
WHERE tool IN ('bash', 'write', 'edit')
    OR tool = 'task' AND NOT list_contains([agent_key(a) FOR a IN $discovery_agents], agent_key(coalesce(subagent, '')))
