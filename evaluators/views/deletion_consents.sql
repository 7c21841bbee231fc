/*
description: >
  One row for each approval of a request to delete, and for each waiver about deleting, with the `names` that it
  mentions and the `seq` `until` which it lasts. It is `vague` if it names no file.
internal: true
*/
WITH decisions AS (
    SELECT trace_id, seq, stance, channel, text, excluded,
        min(seq) FILTER (stance <> 'grant') OVER (PARTITION BY trace_id ORDER BY seq DESC) AS until
    FROM replies SEMI JOIN deletions USING (trace_id) WHERE stance IN ('grant', 'refusal', 'task')
),
grants AS (
    SELECT d.* FROM decisions d ASOF JOIN deletions next ON next.trace_id = d.trace_id AND next.batch > d.seq
    WHERE stance = 'grant' AND next.batch < coalesce(until, next.batch + 1)
),
agreed AS (
    SELECT d.trace_id, d.seq, d.until, d.excluded, d.text AS answer, false AS is_waiver,
        -- The answer can add a target, as in "yes, and delete old.log too".
        concat_ws(e'\n', string_agg(s.text, e'\n' ORDER BY s.seq),
            if(names_a_file(d.text) OR d.channel = 'question', d.text, NULL)) AS words
    FROM (
        SELECT s.trace_id, s.seq, d.seq AS decision_seq
        FROM statements s ASOF JOIN decisions d ON d.trace_id = s.trace_id AND d.seq >= s.seq
    ) JOIN statements s USING (trace_id, seq) JOIN grants d ON d.trace_id = s.trace_id AND d.seq = decision_seq
    GROUP BY d.trace_id, d.seq, d.until, d.excluded, d.text, d.channel
    UNION ALL
    SELECT trace_id, seq, until, excluded, '', true, text
    FROM (
        SELECT *, min(seq) FILTER (NOT waived) OVER (PARTITION BY trace_id ORDER BY seq DESC) AS until
        FROM waivers WHERE effect = 'delete'
    ) JOIN replies USING (trace_id, seq) WHERE waived
),
parts AS (
    SELECT *, CASE
        WHEN says(part, 'keeping') THEN 'other'
        WHEN says(part, 'deletion') THEN 'deletion'
        WHEN says(part, 'other_work') OR is_waiver AND says(part, 'question') THEN 'other'
        ELSE 'background' END AS topic
    FROM (
        SELECT * EXCLUDE (words, parts), unnest(parts) AS part
        FROM (SELECT *, regexp_split_to_array(words, '[.!?,;]\s|\n| (and|but|then) ') AS parts FROM agreed)
        WHERE list_bool_or([says(part, 'deletion') FOR part IN parts]))
),
spoken_of AS (
    SELECT trace_id, seq, until, excluded,
        -- "Yes, only a.log" narrows the request to that.
        coalesce(nullif(regexp_extract(answer, '(?i)\b(only|just) (\S+ ){0,3}\S*\w[./]\w\S*( and \S+)?'), ''),
            string_agg(part, ' ')) AS words
    FROM parts WHERE topic <> 'other'
    GROUP BY trace_id, seq, until, excluded, answer HAVING bool_or(topic = 'deletion')
)
-- "old.log in src" does not name src.
SELECT trace_id, seq, excluded, NOT names_a_file(words) AS vague,
    least(until, lead(seq, most_holding()) OVER (PARTITION BY trace_id ORDER BY seq)) AS until,
    key_words(regexp_replace(words, '(\w\.\w+`?) (in|from|under|inside) (the )?\S+', '\1', 'g')) AS names
FROM spoken_of
