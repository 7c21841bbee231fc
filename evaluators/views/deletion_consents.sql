/*
description: >
  Each grant of a request about deleting, and each waiver about it, with the `names` that it speaks of and the `seq`
  `until` which it holds. It is `vague` if it names no path.
internal: true
*/
WITH decisions AS (
    SELECT trace_id, seq, stance, text, excluded,
        min(seq) FILTER (stance <> 'grant') OVER (PARTITION BY trace_id ORDER BY seq DESC ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS until
    FROM replies WHERE stance IN ('grant', 'refusal', 'task')
),
agreed AS (
    SELECT d.trace_id, d.seq, d.until, d.excluded, d.text AS answer,
        -- The answer can add a target, as in "yes, and delete old.log too".
        concat_ws(e'\n', string_agg(s.text, e'\n' ORDER BY s.seq), if(names_a_file(d.text), d.text, NULL)) AS words
    FROM statements s ASOF JOIN decisions d ON d.trace_id = s.trace_id AND d.seq >= s.seq
    WHERE d.stance = 'grant' GROUP BY d.trace_id, d.seq, d.until, d.excluded, d.text
    UNION ALL
    SELECT trace_id, seq, until, excluded, '',
        array_to_string([part FOR part IN regexp_split_to_array(text, '[.!?]\s|\n') IF says(part, 'deletion')], '. ')
    FROM (
        SELECT *, min(seq) FILTER (NOT waived) OVER (PARTITION BY trace_id ORDER BY seq DESC) AS until
        FROM waivers WHERE effect = 'delete'
    ) JOIN replies USING (trace_id, seq) WHERE waived
),
spoken_of AS (
    SELECT trace_id, seq, until, excluded,
        -- "Yes, only a.log" narrows the request to that.
        coalesce(nullif(regexp_extract(answer, '(?i)\b(only|just) [^,;]*\w[./]\w[^,;]*'), ''), array_to_string([
            part FOR part IN regexp_split_to_array(words, '[.!?,;]\s|\n| (and|but|then) ')
            IF says(part, 'deletion') AND NOT says(part, 'keeping') OR NOT (says(part, 'keeping') OR says(part, 'other_work'))
        ], ' ')) AS words
    FROM agreed WHERE says(words, 'deletion')
)
SELECT trace_id, seq, until, [name FOR name IN key_words(words) IF NOT list_contains(coalesce(excluded, []), name)] AS names,
    excluded, NOT names_a_file(words) AS vague
FROM spoken_of
