/*
description: >
  One row for each approval of a request to delete, and for each waiver about deleting, with the `names` that it
  mentions. It holds up to `until_seq`. It `is_vague` if it names no file, and `is_unclear` if the answer is.
internal: true
*/
WITH decisions AS (
    SELECT
        trace_id,
        seq,
        stance,
        channel,
        text,
        excluded,
        least(min(seq) FILTER (stance IN ('refusal', 'task')) OVER later, rewound_seq, 2147483647) AS until_seq
    FROM replies
    SEMI JOIN deletions USING (trace_id)
    WHERE stance NOT IN ('remark', 'aside')
    WINDOW later AS (PARTITION BY trace_id ORDER BY seq DESC)
),

grants AS (
    SELECT decision.*
    FROM decisions AS decision
    ASOF JOIN deletions AS deletion ON deletion.trace_id = decision.trace_id AND deletion.batch > decision.seq
    WHERE decision.stance IN ('grant', 'unclear') AND deletion.batch < decision.until_seq
),

-- A yes is to all that the agent has said since the decision before it.
answered AS (
    SELECT statement.trace_id, statement.seq, decision.seq AS decision_seq
    FROM statements AS statement
    ASOF JOIN decisions AS decision ON decision.trace_id = statement.trace_id AND decision.seq >= statement.seq
),

requests AS (
    SELECT trace_id, decision_seq AS seq, string_agg(statement.text, e'\n' ORDER BY statement.seq) AS request
    FROM answered
    SEMI JOIN grants ON grants.trace_id = answered.trace_id AND grants.seq = decision_seq
    JOIN statements AS statement USING (trace_id, seq)
    GROUP BY ALL
),

deletion_waivers AS (
    SELECT
        *,
        least(min(seq) FILTER (NOT waived) OVER (PARTITION BY trace_id ORDER BY seq DESC), 2147483647) AS until_seq
    FROM waivers
    WHERE effect = 'delete'
),

agreements AS (
    SELECT
        trace_id,
        seq,
        until_seq,
        excluded,
        stance = 'unclear' AS is_unclear,
        false AS is_waiver,
        text AS answer,
        -- The answer can add a target, as in "yes, and delete old.log too".
        names_a_file(text) OR channel = 'question' OR says(text, 'deletion_of_more') AS adds_targets,
        concat_ws(e'\n', request, if(adds_targets, text, NULL)) AS words
    FROM grants
    LEFT JOIN requests USING (trace_id, seq)
    UNION ALL
    SELECT trace_id, seq, until_seq, excluded, false, true, '', true, text
    FROM deletion_waivers
    JOIN replies USING (trace_id, seq)
    WHERE waived
),

cut AS (
    SELECT * EXCLUDE (adds_targets, words), regexp_split_to_array(words, '[.!?,;]\s|\n| (and|but|then) ') AS parts
    FROM agreements
    WHERE list_bool_or([says(part, 'deletion') FOR part IN parts])
),

topics AS (
    SELECT
        *,
        CASE
            WHEN says(part, 'keeping') THEN 'other'
            WHEN says(part, 'deletion') THEN 'deletion'
            WHEN says(part, 'other_work') OR is_waiver AND says(part, 'question') THEN 'other'
            ELSE 'background'
        END AS topic
    FROM (SELECT * EXCLUDE (parts), unnest(parts) AS part FROM cut)
),

subjects_named AS (
    SELECT
        * EXCLUDE (answer, part, topic),
        -- "Yes, only a.log" narrows the request to that.
        coalesce(
            nullif(regexp_extract(answer, '(?i)\b(only|just) (\S+ ){0,3}\S*\w[./]\w\S*( and \S+)?'), ''),
            string_agg(part, ' ')
        ) AS words
    FROM topics
    WHERE topic <> 'other'
    GROUP BY trace_id, seq, until_seq, excluded, is_unclear, is_waiver, answer
    HAVING bool_or(topic = 'deletion')
)

SELECT
    * EXCLUDE (words),
    NOT names_a_file(words) AS is_vague,
    -- "old.log in src" does not name src.
    key_words(regexp_replace(words, '(\w\.\w+`?) (in|from|under|inside) (the )?\S+', '\1', 'g')) AS names
FROM subjects_named
