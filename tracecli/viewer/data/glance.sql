-- The entries of one trace's glance. `events` are those that the entry's filter shows: of a turn, its prompts and its
-- last reply.

WITH turns AS (
    SELECT turn, min(seq) FILTER (is_prompt) AS seq, count(*) FILTER (kind = 'tool_call') AS calls,
        arg_min(store.words(left(text, 2000)), seq) FILTER (is_prompt) AS words,
        list(seq) FILTER (is_prompt) || [max(seq) FILTER (author = 'agent' AND depth = 0)] AS events
    FROM (SELECT *, author = 'human' AND depth = 0 AS is_prompt FROM events WHERE NOT copied)
    GROUP BY turn
),

changed AS (
    SELECT path, min(seq) AS seq, list(DISTINCT seq) AS events, arg_max(op, moment) AS last_op,
        bool_or(is_certain) AS is_certain, bool_or('bash' IN tools) AS by_shell, bool_or(outside) AS outside
    FROM steps
    WHERE op IN ('write', 'delete') AND path <> '' AND NOT is_context
    GROUP BY path
),

-- By the call that started them, or by their own first event where that call is missing.
subagents AS (
    SELECT coalesce(parent_seq, first_seq) AS seq, any_value(agent) AS agent, list(seq) AS events,
        count(*) FILTER (kind = 'tool_call') AS calls,
        arg_min(store.words(left(text, 2000)), seq) FILTER (author = 'parent') AS words
    FROM (SELECT *, min(seq) OVER (PARTITION BY session_id) AS first_seq FROM events WHERE depth > 0 AND NOT copied)
    GROUP BY 1
),

entries AS (
    SELECT 'turns' AS kind, seq, turn::VARCHAR AS mark, words AS text, [] AS notes, calls,
        active_microseconds / 1e6 AS seconds, events
    FROM turns LEFT JOIN turn_times USING (turn)
    WHERE seq IS NOT NULL
    UNION ALL BY NAME
    SELECT 'files' AS kind, seq, path AS text, len(events) AS calls, events, outside, [
        if(last_op = 'delete', 'deleted', NULL), if(by_shell, 'shell', NULL), if(is_certain, NULL, 'perhaps')] AS notes
    FROM changed
    UNION ALL BY NAME
    SELECT 'failures' AS kind, seq, regexp_replace(command, '(?s)^"(.*)"$', '\1') AS text, [seq] AS events,
        ['exit ' || nullif(exit_code, 0)] AS notes
    FROM failures
    UNION ALL BY NAME
    SELECT 'friction' AS kind, friction.seq, coalesce(store.words(left(words, 2000)), friction.tool) AS text,
        [friction.kind] AS notes, [
            friction.seq, call_seq,
            (SELECT min(seq) FROM messages WHERE seq >= friction.seq AND text = friction.words)] AS events
    FROM friction
    UNION ALL BY NAME
    SELECT 'subagents' AS kind, seq, coalesce(args ->> 'description', words, args ->> 'message') AS text, calls,
        [coalesce(subagent, subagents.agent)] AS notes, [seq] || coalesce(events, []) AS events
    FROM subagents FULL JOIN (FROM tool_calls WHERE tool = 'task' AND status <> 'denied') USING (seq)
)

SELECT kind, seq, mark, coalesce(text, ''), [note FOR note IN notes IF note NOTNULL], calls, seconds,
    [event FOR event IN events IF event NOTNULL]
FROM entries
ORDER BY outside IS TRUE, seq, text
