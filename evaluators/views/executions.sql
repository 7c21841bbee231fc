/*
description: >
  One row for each call that acts, whether or not it succeeded. These are shell commands, changes to files, and
  delegations, except those to one of the `discovery_agents`, which only find things. Writing its own plan or memory file
  is not acting.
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
WITH commands AS (
    SELECT
        *,
        CASE
            WHEN looks AND NOT writes THEN 'look'
            WHEN deletes THEN 'delete'
            WHEN checks THEN 'check'
            WHEN says(line, 'committing_command') THEN 'commit'
            WHEN says(line, 'releasing_command') THEN 'release'
            ELSE 'run'
        END AS effect,
        list_position(['look', 'check', 'commit', 'run', 'release', 'delete'], effect) * 1e9 + place AS weight
    FROM shell_commands
),

-- A line has the effect of its weightiest command.
lines AS (
    SELECT
        trace_id,
        seq,
        arg_max(effect, weight) AS effect,
        arg_max(spelled, weight) AS command,
        list((place, [program] || operands[:2])) FILTER (effect <> 'look') AS deeds
    FROM commands
    GROUP BY ALL
),

written AS (
    SELECT trace_id, seq, min(path) AS path
    FROM changes
    WHERE via = 'shell'
    GROUP BY ALL
)

SELECT
    trace_id,
    session_id,
    depth,
    seq,
    batch,
    turn,
    parent_seq,
    tool,
    subagent,
    status,
    exit_code,
    CASE
        WHEN tool = 'task' THEN 'delegate'
        WHEN line.effect = 'delete' OR ('delete', 'patch') IN [(file.op, file.via) FOR file IN files] THEN 'delete'
        WHEN tool <> 'bash' OR written.path IS NOT NULL THEN 'change'
        ELSE coalesce(line.effect, 'look')
    END AS effect,
    CASE
        WHEN tool = 'task' THEN 'delegated to ' || coalesce(subagent, 'a subagent')
        WHEN written.path IS NOT NULL THEN 'wrote ' || written.path || ' through the shell'
        WHEN tool = 'bash' THEN 'ran ' || coalesce(quoted(command), 'a command')
        ELSE if(files[1].op = 'delete', 'deleted ', 'wrote ') || coalesce(files[1].path, 'a file')
    END AS deed,
    list_concat(
        flatten([each[2] FOR each IN list_sort(deeds)]),
        flatten([[file.path] || parse_path(file.path) FOR file IN files IF file.op <> 'read'])
    ) AS names
FROM acting_calls
LEFT JOIN lines AS line USING (trace_id, seq)
LEFT JOIN written USING (trace_id, seq)
WHERE CASE tool
    WHEN 'bash' THEN true
    WHEN 'task' THEN NOT is_among_agents(subagent, $discovery_agents)
    ELSE tool IN ('write', 'edit') AND (len(files) = 1 AND is_agents_note(files[1].path)) IS NOT TRUE
END
