/*
description: >
  One row for each message or answer of the user's, and for each permission prompt that they refused, with how the rules
  interpret it.
columns:
  seq: the message, the `question` call or the prompt
  channel: one of `text`, `question` and `permission`
  text: what the user said or chose
  stance: >-
    one of `grant` (a yes to a request), `refusal`, `task` (a new one), `remark` (such as thanks), `aside` (said
    while work goes on, and changes nothing) and `unclear` (the phrases cannot read it with confidence)
  reason: why it has that stance, in a few words
  rewound_seq: the `rewind` event that took it back; null if none did
  request_seq: the request that it grants, or that was open at the time
  instructs: if it says what to do next, `commands` (only to run something) or `anything`
  excluded: word stems for what the user ruled out, such as `push` in "yes, but don't push"
  excludes_files_only: true if that rules out only changing files, and not running them
*/
WITH compared AS (
    SELECT u.*, e.* EXCLUDE (trace_id, seq), i.* EXCLUDE (text), request.asks, request.offers_choice,
        request.words AS request_words, said.words AS said_words,
        CASE WHEN is_undone AND request.asks AND len(gist) > 0
            THEN [word FOR word IN gist IF NOT has_word(request.words, word)] END AS new_words
    FROM utterances u JOIN exchanges e USING (trace_id, seq) JOIN intents i ON i.text IS NOT DISTINCT FROM u.text
    LEFT JOIN statements request ON request.trace_id = u.trace_id AND request.seq = e.request_seq
    LEFT JOIN statements said ON said.trace_id = u.trace_id AND said.seq = e.said_seq
),
-- People mark a no, a doubt and a change of subject. A yes often goes unmarked: "make it 25", "at the bottom".
answered AS (
    SELECT *, CASE
        WHEN len(gist) > 0 AND new_words = [] AND (orders IS NOT NULL OR intent = 'fragment') THEN true
        WHEN intent = 'refusal' THEN is_open AND says(text, 'bare_no') AND has_phrase(request_words, 'asks_for_objections')
        WHEN intent = 'go_ahead' THEN said_seq IS NOT NULL
            AND (is_open OR refers_back OR orders IS NULL AND NOT new_topic)
        WHEN channel = 'question' THEN intent <> 'question' AND 'ask_first' NOT IN kinds
            AND (request_seq = seq OR intent = 'order' OR says(text, 'deletion'))
        WHEN NOT is_open OR asks_for_facts THEN false
        WHEN intent = 'agreement' THEN asks OR orders IS NULL OR refers_back
        WHEN intent IN ('assent', 'praise') THEN NOT new_topic AND NOT (is_afterthought AND brings_news)
            AND (request_seq = said_seq OR 'thanks' NOT IN kinds)
        WHEN intent IN ('question', 'thanks') THEN false
        WHEN refers_back THEN asks OR orders IS NOT NULL
        WHEN NOT asks OR new_topic THEN false
        WHEN intent = 'order' THEN 2 * len(new_words) < len(gist) OR NOT is_afterthought AND len(new_words) <= 2
            OR 'assent' IN kinds AND says(orders[1], 'addition')
        -- In a language that the phrases do not cover, a no would pass for a fragment.
        WHEN intent = 'fragment' THEN has_phrase(request_words, 'english') AND NOT says(text, 'not_an_answer')
            AND 'thanks' NOT IN kinds AND NOT regexp_matches(text, '```|[\x{c0}-\x{1fff}\x{3040}-\x{d7ff}]')
            AND (NOT is_afterthought OR len(new_words) < len(gist) OR says(text, 'qualifier'))
        ELSE offers_choice END AS is_yes
    FROM compared
),
judged AS (
    SELECT *, CASE
        WHEN is_yes THEN 'grant'
        WHEN turn = 1 AND channel = 'text' OR regexp_matches(text, '^/[\w:-]+(\s|$)') THEN 'task'
        WHEN intent = 'refusal' THEN 'refusal'
        WHEN new_topic OR orders IS NOT NULL AND NOT asks_for_facts THEN 'task'
        WHEN NOT is_open AND (asks_for_facts OR NOT brings_news AND 'ask_first' NOT IN kinds
            AND (acted_since OR has_phrase(said_words, 'work_remains'))) THEN 'aside'
        WHEN intent IN ('statement', 'fragment') OR brings_news AND intent <> 'question' THEN 'task'
        ELSE 'remark' END AS stance
    FROM answered
),
heard AS (
SELECT trace_id, seq, turn, channel, text, stance, 'read as ' || intent AS reason,
    CASE WHEN is_yes THEN coalesce(request_seq, said_seq) WHEN is_open THEN request_seq END AS request_seq,
    CASE
        WHEN is_yes AND (intent <> 'order' OR 'fragment' IN kinds) THEN 'anything'
        WHEN orders_more_than_commands OR new_topic AND stance = 'task' THEN 'anything'
        WHEN orders IS NOT NULL THEN 'commands'
    END AS instructs,
    excluded, excludes_files_only
FROM judged
UNION ALL BY NAME
SELECT trace_id, seq, turn, 'permission' AS channel, reply AS text, 'refusal' AS stance, seq AS request_seq,
    'refuses a permission prompt' AS reason
FROM events WHERE kind = 'permission' AND reply = 'reject' AND tool IN ('bash', 'write', 'edit', 'task')
)
SELECT heard.*, (
    SELECT min(rewind.seq) FROM events AS rewind
    WHERE rewind.kind = 'rewind' AND rewind.trace_id = heard.trace_id AND heard.seq BETWEEN rewind.call_seq AND rewind.seq
) AS rewound_seq
FROM heard
