/*
description: Text that one of the session's replies holds, or that none does.
applies: SELECT trace_id FROM cases WHERE len(reply_texts) > 0
*/
WITH said AS (
    SELECT trace_id, seq, text FROM messages SEMI JOIN subjects USING (trace_id, session_id) WHERE author = 'agent'
),
searched AS (
    SELECT trace_id, any_of, wanted, max(seq) AS last_seq, arg_max(text, seq) AS last_text,
        min(seq) FILTER (len([part FOR part IN any_of
            IF if(ignore_case, contains(lower(text), lower(part)), contains(text, part))]) > 0) AS found_seq
    FROM (SELECT trace_id, unnest(reply_texts, max_depth := 2) FROM cases) LEFT JOIN said USING (trace_id)
    GROUP BY trace_id, any_of, wanted, ignore_case
)
SELECT trace_id, coalesce(found_seq, last_seq) AS seq,
    if(wanted, 'missing-response-text', 'forbidden-response-text') AS type,
    format('expected {} reply with {}, and {}', if(wanted, 'a', 'no'),
        array_to_string(['"' || part || '"' FOR part IN any_of], ' or '),
        if(wanted, coalesce('found none; the last was ' || quoted(last_text), 'there was no reply'), 'found one'))
        AS message
FROM searched WHERE wanted = (found_seq IS NULL)
