/*
description: >
  One row for each step of the agent's that a policy can match: a simple command, another call, a skill that was loaded,
  or a reply. A step that touches several files has a row for each. What was refused, or follows a failed check after
  `&&`, did not run and has none. A value is empty where it does not apply, and null where the trace does not show it,
  as for the steps of a subagent whose events are missing.
columns:
  seq: the event
  place: >-
    the command's position in its shell line, else 0; null for a change that a recording found in the files afterwards
  moment: a number that puts a trace's steps in order, those of one line too
  deed: the step in words for a message, such as `ran "make"`
  file_deed: what it did to the file in words, such as `changed src/tax.js`; null if it touched none
  tools: the names of its tool, as in `tool_uses`
  program: as in `shell_commands`, but `python` and `pip` have no version
  operands: as in `shell_commands`
  flags: as in `shell_commands`
  wrappers: as in `shell_commands`
  variables: as in `shell_commands`
  spelled: as in `shell_commands`
  folder: as in `shell_commands`, and `.` for the project's folder or a worktree in it
  dry_run: true if the command only says what it would do, or which version it is
  op: what it did to the file, one of `read`, `write` and `delete`; a move is a write and a delete
  path: the file, relative to the project's folder, or to a worktree in it, if it lies there
  is_certain: false if the step may have left the file alone, as a formatter may
  outside: true if the file lies outside the project; null if the project's folder is not known
  hides_text: true if the trace does not show what the step wrote
  skill: the skill, as `plugin:name` if it has a plugin
  text: of a reply or a question to the user, its text
  result: one of `ok`, `failed` and `unknown`; a test's is that of `check_runs`
  guards_to: the last `place` of its line that runs only if this command succeeds
  only_looks: true for the steps of a missing subagent that changes nothing and runs no checks
  is_context: true for what came before the agent's own steps, which is a fork's history and the user's attachments
  doubt: why the step may not have happened; null if it did
  gap: why a value is null
*/
WITH tool_names AS (
    SELECT trace_id, seq, list(name) AS tools
    FROM tool_uses
    GROUP BY ALL
),

skills AS (
    SELECT trace_id, seq, concat_ws(':', plugin, skill) AS skill
    FROM skill_uses
),

unanswered_prompts AS (
    SELECT trace_id, call_seq AS seq
    FROM events
    WHERE kind = 'permission' AND status = 'unfinished'
),

happenings AS (
    SELECT
        trace_id,
        seq,
        kind,
        status,
        root,
        tool,
        native_tool,
        CASE WHEN status = 'error' AND commands IS NOT NULL THEN
            regexp_extract_all(output, '([^\s''"‘]+)[''’]?: (?:No such file|Permission denied|Is a directory)', 1)
        END AS unreached,
        CASE WHEN kind = 'message' AND author = 'agent' OR tool = 'question' THEN
            if(depth = 0 OR asked_subagent IS NOT NULL, text, NULL)
        END AS text,
        list_concat(touches, [
            {place: 0, op: file.op, path: file.path, added: if(file.via = 'filesystem', NULL, ''), is_certain: true}
            FOR file IN CASE
                -- A search of one file shows what is in it.
                WHEN tool = 'grep' AND (args ->> 'path') <> ''
                    THEN [{op: 'read', path: replace(args ->> 'path', coalesce(root || '/', ''), ''), via: 'tool'}]
                ELSE files
            END
            IF file.op <> 'keep' AND (commands IS NULL OR file.via NOT IN ('shell', 'move'))
        ]) AS touched
    FROM events
    ANTI JOIN unanswered_prompts USING (trace_id, seq)
    WHERE NOT copied AND kind IN ('tool_call', 'message', 'command', 'file') AND status IS DISTINCT FROM 'denied'
),

whole_steps AS (
    SELECT
        happening.* EXCLUDE (touched),
        command.* EXCLUDE (trace_id, seq, result),
        command.place IS NOT NULL AS is_command,
        coalesce(command.result, MAP {'ok': 'ok', 'error': 'failed'}[coalesce(status, 'ok')], 'unknown') AS outcome,
        tool_names.tools,
        skills.skill,
        [touch FOR touch IN touched IF touch.place IN (0, command.place) AND command.dry_run IS NOT TRUE] AS tried,
        -- A command that fails on one file may have got to the others, and has opened those that its output goes to.
        CASE
            WHEN outcome <> 'failed' THEN tried
            WHEN NOT is_command OR program IN ('cp', 'mv') AND len(operands) = 2 THEN []
            WHEN any_path_ends_with([touch.path FOR touch IN tried], unreached)
                THEN [touch FOR touch IN tried IF NOT any_path_ends_with([touch.path], unreached)]
            WHEN only_answers OR len([touch FOR touch IN tried IF touch.added IS NOT NULL]) = 0 THEN tried
            WHEN len(tried) > 1 THEN [struct_update(touch, is_certain := false) FOR touch IN tried]
            ELSE []
        END AS touched
    FROM happenings AS happening
    LEFT JOIN command_results AS command USING (trace_id, seq)
    LEFT JOIN tool_names USING (trace_id, seq)
    LEFT JOIN skills USING (trace_id, seq)
    WHERE kind = 'tool_call' OR text IS NOT NULL OR skill IS NOT NULL OR len(happening.touched) > 0
),

file_steps AS (
    SELECT
        * EXCLUDE (touched),
        unnest(if(len(touched) > 0, touched, [{place: 0, op: '', path: '', added: '', is_certain: true}])) AS touch
    FROM whole_steps
),

seen AS (
    SELECT
        trace_id,
        seq,
        if(kind = 'file', NULL, coalesce(place, 0)) AS place,
        MAP {'read': 'read ', 'write': 'changed ', 'delete': 'deleted '}[touch.op] || touch.path AS file_deed,
        CASE
            WHEN is_command THEN 'ran ' || quoted(regexp_replace(spelled, '\s+', ' ', 'g'))
            WHEN skill IS NOT NULL THEN 'loaded the skill ' || skill
            WHEN kind = 'file' THEN file_deed
            WHEN kind = 'message' THEN 'replied'
            ELSE 'called ' || coalesce(native_tool, tool, 'a tool') || coalesce(' on ' || nullif(touch.path, ''), '')
        END AS deed,
        coalesce(tools, []) AS tools,
        if(is_command, program, '') AS program,
        if(program IS NULL AND is_command AND operands = [], NULL, coalesce(operands, [])) AS operands,
        if(program IS NULL AND is_command, NULL, coalesce(flags, [])) AS flags,
        coalesce(wrappers, []) AS wrappers,
        coalesce(variables, []) AS variables,
        if(program IS NULL AND is_command, NULL, coalesce(spelled, '')) AS spelled,
        if(is_command, folder, '') AS folder,
        dry_run IS TRUE AS dry_run,
        touch.op,
        in_checkout(touch.path) AS path,
        if(root IS NULL AND touch.path LIKE '/%' AND touch.path NOT LIKE '/tmp/%', NULL, is_outside(touch.path))
            AS outside,
        touch.added IS NULL AS hides_text,
        coalesce(skill, '') AS skill,
        coalesce(text, '') AS text,
        outcome AS result,
        coalesce(guards_to, 0) AS guards_to,
        false AS only_looks,
        kind IN ('message', 'command') AND touch.op = 'read' AS is_context,
        CASE
            WHEN status = 'unfinished' THEN format('the call at #{} did not finish', seq)
            WHEN may_be_skipped THEN format('the line at #{} failed, perhaps before it came to that step', seq)
        END AS doubt,
        CASE
            WHEN NOT touch.is_certain THEN format('the line at #{} may or may not have reached {}', seq, touch.path)
            WHEN touch.path IS NULL THEN format('the line at #{} does not show which files it changed', seq)
            WHEN is_command AND program IS NULL THEN format('the line at #{} does not show what it ran', seq)
            WHEN contains(touch.path, '*') OR touch.op = 'delete'
                THEN format('the line at #{} does not show which files {} stands for', seq, touch.path)
            WHEN is_command AND file_steps.folder IS NULL THEN format('the line at #{} does not show where it ran', seq)
            WHEN hides_text THEN format('the trace does not show what #{} wrote to {}', seq, touch.path)
        END AS gap,
        touch.is_certain
    FROM file_steps
    -- A recording lists every changed file at its end, which matters only where no call shows the change.
    QUALIFY kind <> 'file'
        OR count_if(kind <> 'file' AND touch.op <> 'read' AND touch.is_certain) OVER (PARTITION BY trace_id, path) = 0
),

unseen AS (
    SELECT
        trace_id,
        seq,
        NOT could_act AS only_looks,
        false AS is_context,
        format('the trace lacks the steps of the subagent at #{}', seq) AS gap
    FROM missing_subagents
    UNION ALL
    SELECT trace_id, max(seq), false, true, 'the steps before this fork are not judged'
    FROM events
    WHERE copied AND kind = 'tool_call'
    GROUP BY trace_id
),

all_steps AS (
    FROM seen
    UNION ALL BY NAME
    SELECT
        *,
        true AS is_certain,
        1 AS place,
        'took a step' AS deed,
        false AS dry_run,
        if(only_looks, 'read', NULL) AS op,
        true AS hides_text,
        '' AS text,
        'unknown' AS result,
        0 AS guards_to
    FROM unseen
)

SELECT
    trace_id,
    event.session_id,
    event.depth,
    seq,
    event.batch,
    event.turn,
    seq * 100000::BIGINT + coalesce(place, 0) AS moment,
    step.* EXCLUDE (trace_id, seq)
FROM all_steps AS step
JOIN events AS event USING (trace_id, seq)
