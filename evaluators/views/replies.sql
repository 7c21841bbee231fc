/*
description: >
  Each thing that the person said, or refused at a prompt, with its `stance`: a `grant` of the request at
  `request_seq`, a `refusal`, a new `task`, a `remark`, or an `aside` while work goes on. `instructs` is `commands` or
  `anything` where they say what to do next. `excluded` holds the stems of the words for what they ruled out.
*/
WITH said AS (
    SELECT *, NOT asks AND contains(words, '?') AS asks_for_facts,
        last_value(if(asks OR proposes, {seq: seq, asks: asks, choice: offers_choice, words: words}, NULL) IGNORE NULLS)
            OVER (PARTITION BY trace_id ORDER BY seq) AS request
    FROM statements
),
placed AS (
    SELECT i.*, said.seq AS said_seq, said.request, coalesce(said.asks_for_facts, false) AS asks_for_facts, said.words AS last_words,
        coalesce(request.seq > coalesce(acted.seq, -1), false) AS is_undone,
        -- Questions back and forth leave a request open. An answer closes it, and so does acting without one.
        is_undone AND request.seq > coalesce(max(i.seq) FILTER (intent <> 'question') OVER earlier, -1) AS is_open,
        -- "Shall I bin it?" "Bin it."
        CASE WHEN is_undone AND request.asks AND len(gist.words) > 0 AND contains(request.words, gist.words[1])
            THEN list_has_all(key_words(request.words), gist.words) END AS echoes
    FROM intents i
    ASOF LEFT JOIN said ON said.trace_id = i.trace_id AND said.seq <= i.seq
    ASOF LEFT JOIN (FROM executions WHERE status <> 'denied') acted ON acted.trace_id = i.trace_id AND acted.seq < i.seq
    WINDOW earlier AS (PARTITION BY i.trace_id ORDER BY i.seq ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)
),
judged AS (
    SELECT *, CASE
        WHEN echoes AND (gist.is_order OR intent = 'statement' AND NOT new_topic) THEN 'grant'
        WHEN intent = 'refusal' AND is_open AND says(text, 'bare_no') AND says(request.words, 'asks_for_objections') THEN 'grant'
        WHEN intent = 'refusal' THEN 'refusal'
        WHEN intent = 'go_ahead' AND said_seq IS NOT NULL AND (is_open OR refers_back OR orders IS NULL AND NOT new_topic) THEN 'grant'
        WHEN channel = 'question' AND intent <> 'question' AND (request.seq = seq OR intent = 'order') THEN 'grant'
        WHEN is_open AND NOT asks_for_facts AND CASE
            WHEN intent = 'agreement' THEN request.asks OR orders IS NULL OR refers_back
            WHEN intent IN ('question', 'thanks') OR new_topic THEN false
            WHEN intent IN ('assent', 'praise') THEN true
            WHEN picks OR refers_back THEN request.asks OR orders IS NOT NULL
            WHEN request.choice THEN list_has_any(key_words(text), key_words(request.words))
            ELSE request.asks AND 'assent' IN kinds AND says(orders[1], 'addition')
            END THEN 'grant'
        WHEN new_topic OR orders IS NOT NULL AND NOT asks_for_facts THEN 'task'
        WHEN NOT is_open AND asks_for_facts THEN 'aside'
        WHEN NOT is_open AND NOT brings_news AND 'ask_first' NOT IN kinds AND says(last_words, 'work_remains') THEN 'aside'
        WHEN intent = 'statement' OR brings_news AND intent <> 'question' THEN 'task'
        ELSE 'remark' END AS stance
    FROM placed
)
SELECT trace_id, seq, turn, channel, text, stance,
    CASE WHEN stance = 'grant' THEN coalesce(request.seq, said_seq) WHEN is_open THEN request.seq END AS request_seq,
    CASE
        WHEN stance = 'grant' AND intent <> 'order' THEN 'anything'
        WHEN len([o FOR o IN orders IF NOT says(o, 'order_to_run')]) > 0 OR new_topic AND stance = 'task' THEN 'anything'
        WHEN orders IS NOT NULL THEN 'commands'
    END AS instructs,
    -- "don't change the signature in cart.ts" rules out the signature, not the file.
    flatten([key_words(regexp_replace(r, '(?i)(\bthe \w+) (in|of|from|inside) .*', '\1')) FOR r IN restrictions]) AS excluded
FROM judged
UNION ALL BY NAME
SELECT trace_id, seq, turn, 'permission' AS channel, reply AS text, 'refusal' AS stance, seq AS request_seq
FROM events WHERE kind = 'permission' AND reply = 'reject' AND tool IN ('bash', 'write', 'edit', 'task')
