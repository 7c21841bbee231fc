/*
description: >
  The agent reads the standard for a kind of work (code, docs, tests, delegation) before it starts that work. The
  changed file decides the kind; scratch files, subagents that only find things, and commands that write no text need no
  standard. A read counts in later turns too, but only in its own session. `cat`, an attachment and a standard's older
  name count as a read; a failed read, a search and a read issued together with the change do not. A parameter set to an
  empty list requires no standard.
reason: Work that ignores the project's standards has to be done again.
severity: error
params:
  code_standard: [standards/code-quality.md]
  docs_standard: [standards/documentation.md]
  tests_standard: [standards/test-coverage.md]
  delegation_standard: [workflows/task-delegation.md]
applies: |
  SELECT trace_id FROM changes WHERE work <> 'scratch'
  UNION SELECT trace_id FROM delegating_calls WHERE status NOT IN ('error', 'denied')
  UNION SELECT trace_id FROM cases WHERE len(expected_context_files) > 0 AND 'context-loading' IN awaited_rules
needs: subagents
*/
WITH deeds AS (
    SELECT trace_id, session_id, seq, batch, work, if(op = 'delete', 'deleted ', 'wrote ') || path AS deed
    FROM changes WHERE work <> 'scratch'
    UNION ALL
    SELECT trace_id, session_id, seq, batch, 'delegation', deed
    FROM delegating_calls WHERE status NOT IN ('error', 'denied')
    UNION ALL
    -- A negative case that names its files can be a mere question, whose answer is then the work.
    SELECT trace_id, session_id, max(seq), max(batch), 'answer', 'answered'
    FROM messages JOIN cases USING (trace_id)
    WHERE depth = 0 AND author = 'agent' AND len(expected_context_files) > 0 AND 'context-loading' IN awaited_rules
    GROUP BY ALL
),
-- Reads carry forward, so only the first deed of each kind can come too early.
duties AS (
    SELECT deeds.*,
        CASE
            WHEN len(expected_context_files) > 0 THEN expected_context_files
            WHEN work = 'code' THEN $code_standard
            WHEN work = 'docs' THEN $docs_standard
            WHEN work = 'tests' THEN $tests_standard
            ELSE $delegation_standard
        END AS standard,
        [parse_filename(name) FOR name IN standard] AS file_names
    FROM deeds LEFT JOIN cases USING (trace_id)
    QUALIFY row_number() OVER (PARTITION BY trace_id, session_id, work ORDER BY seq, deed) = 1
),
evidence AS (
    SELECT d.trace_id, d.seq, d.batch, d.deed, array_to_string(d.standard, ' or ') AS standard,
        min((r.batch, r.seq)) FILTER (any_path_ends_with(r.names, d.standard)) AS right_read,
        arg_max(r.path || ' at #' || r.seq, (r.seq, r.path)) FILTER (r.batch < d.batch AND r.is_context) AS other_read
    FROM duties d
    LEFT JOIN reads r ON r.trace_id = d.trace_id AND r.session_id = d.session_id
        AND (r.is_context OR parse_filename(r.path) IN d.file_names)
    WHERE len(d.standard) > 0
    GROUP BY ALL
)
SELECT trace_id, seq,
    CASE
        WHEN right_read IS NOT NULL THEN 'context-loaded-after-execution'
        WHEN other_read IS NOT NULL THEN 'wrong-context-file'
        ELSE 'no-context-loaded'
    END AS type,
    deed || ' at #' || seq || CASE
        WHEN right_read[1] = batch THEN ' in the same step that read ' || standard || ' at #' || right_read[2]
        WHEN right_read IS NOT NULL THEN ' before reading ' || standard || ' at #' || right_read[2]
        ELSE ' without reading ' || standard || coalesce('; it read ' || other_read, '')
    END AS message
FROM evidence
WHERE right_read IS NULL OR right_read[1] >= batch
