/*
description: >
  One row for each of the `utterances`, with the `stance` that it has where it stands, and the `reason`. The first
  reading that fits is taken.
internal: true
*/
WITH in_context AS (
    SELECT
        utterance.*,
        exchange.* EXCLUDE (trace_id, seq),
        intent.* EXCLUDE (text),
        request.words AS request_words,
        right(request.words, 400) AS request_end,
        said.words AS said_words,
        request.asks AS request_asks,
        -- An open proposal takes a yes. A request also takes an amendment, and one that waits takes a hint for a no.
        is_open AND NOT asks_for_facts AS is_proposed,
        is_proposed AND request.asks AS is_asked,
        is_proposed AND request.waits AS is_awaited,
        is_proposed AND request.offers_choice AS is_choice,
        regexp_matches(utterance.text, '^/[\w:-]+(\s|$)') AS is_command,
        is_asked AND NOT new_topic AND NOT is_command AS may_amend,
        regexp_matches(utterance.text, '(?s)^#?\d[.) ].*(\n|, )#?\d[.) ]') AS is_numbered
    FROM utterances AS utterance
    JOIN exchanges AS exchange USING (trace_id, seq)
    JOIN intents AS intent ON intent.text IS NOT DISTINCT FROM utterance.text
    LEFT JOIN statements AS request ON request.trace_id = utterance.trace_id AND request.seq = exchange.request_seq
    LEFT JOIN statements AS said ON said.trace_id = utterance.trace_id AND said.seq = exchange.said_seq
),

-- A long message has most words somewhere, so only its end counts as what was asked.
compared AS (
    SELECT
        *,
        CASE WHEN is_undone AND request_asks AND len(gist) > 0 THEN
            len([word FOR word IN gist IF NOT has_word(request_end, word)])
        END AS new_words,
        CASE WHEN is_awaited AND intent = 'order' THEN
            2 * len([word FOR word IN gist IF has_word(request_words, word)]) > len(gist)
        END AS is_near_topic
    FROM in_context
),

judged AS (
    SELECT
        *,
        2 * new_words < len(gist) AS is_on_topic,
        CASE
            WHEN turn = 1 AND channel = 'text' AND request_seq IS NULL
                THEN {stance: 'task', reason: 'opens the session'}

            -- Of another language, only a plain yes, a plain no and a question are known.
            WHEN is_foreign AND intent NOT IN ('refusal', 'question')
                AND (intent NOT IN ('go_ahead', 'agreement', 'assent') OR says(text, 'foreign_hedge'))
                THEN (if(is_asked OR rejection_seq IS NOT NULL, 'unclear', 'task'), 'is in another language')

            WHEN regexp_full_match(text, '(\s*\[image/[^]]*\])+') THEN ('task', 'shows a picture')
            WHEN is_numbered AND is_asked AND intent = 'refusal' THEN ('unclear', 'answers point by point')

            -- A no.
            WHEN intent = 'refusal' AND is_open AND NOT says_stop AND has_phrase(request_words, 'asks_for_objections')
                AND 'postponement' NOT IN kinds THEN ('grant', 'has no objection')
            WHEN new_words = 0 AND NOT is_long AND intent NOT IN ('bug_report', 'question')
                AND (orders IS NOT NULL OR intent = 'fragment') THEN ('grant', 'repeats what was offered')
            WHEN intent = 'refusal' AND 'refusal' IN kinds AND is_asked THEN ('refusal', 'says no to the request')
            WHEN intent = 'refusal' AND 'refusal' IN kinds AND (NOT says_more OR says_stop AND NOT is_long)
                THEN ('refusal', 'says no or stop')
            WHEN intent = 'refusal' AND (is_asked OR NOT says_more AND channel = 'text')
                AND NOT (is_choice AND channel = 'question') THEN ('refusal', 'puts it off')
            WHEN intent = 'reluctance' AND is_asked AND (is_choice OR is_numbered) AND says_more
                THEN ('unclear', 'declines one thing, and may want another')
            WHEN intent = 'reluctance' AND is_asked THEN ('refusal', 'does not want it')
            WHEN intent = 'restriction' AND is_awaited AND NOT is_choice THEN ('refusal', 'rules it out')

            -- A yes.
            WHEN is_choice AND regexp_matches(text, '^\(?[A-Da-d]\)') THEN ('grant', 'picks an option')
            WHEN intent = 'go_ahead' AND said_seq IS NOT NULL
                AND (is_open OR refers_back OR orders IS NULL AND NOT new_topic) THEN ('grant', 'says to go ahead')
            WHEN rejection_seq IS NOT NULL AND NOT new_topic AND intent <> 'question' AND 'ask_first' NOT IN kinds
                AND (orders IS NOT NULL OR len(excluded) > 0) THEN ('grant', 'amends the call that was refused')
            WHEN channel = 'question' THEN CASE
                WHEN intent = 'question' OR 'ask_first' IN kinds THEN {stance: 'remark', reason: 'asks back'}
                WHEN intent = 'bug_report' THEN ('task', 'reports a problem')
                WHEN request_seq = seq OR intent = 'order' OR says(text, 'deletion') THEN ('grant', 'picks an answer')
                ELSE ('aside', 'gives the facts that were asked for')
            END
            WHEN is_content AND is_asked AND is_afterthought AND orders IS NOT NULL AND NOT is_on_topic
                THEN ('unclear', 'is content, and goes on to something else')
            WHEN intent = 'agreement' AND (
                is_asked
                OR is_proposed AND (orders IS NULL AND NOT is_long OR refers_back)
                OR is_open AND asks_for_facts AND orders IS NOT NULL
            ) THEN ('grant', 'says yes')
            WHEN intent IN ('assent', 'praise') AND is_proposed AND NOT new_topic
                AND NOT (is_afterthought AND brings_news) AND (request_seq = said_seq OR 'thanks' NOT IN kinds)
                THEN ('grant', 'assents')

            -- People mark a no, a doubt and a change of subject. A yes often goes unmarked: "make it 25", "at the end".
            WHEN intent = 'order' AND wonders AND is_awaited AND NOT new_topic AND (refers_back OR is_on_topic)
                THEN ('unclear', 'both wonders and orders')
            WHEN intent IN ('order', 'fragment', 'statement') AND refers_back
                AND (is_asked OR is_proposed AND NOT is_afterthought AND orders IS NOT NULL)
                THEN ('grant', 'takes up what was offered')
            WHEN intent = 'order' AND may_amend AND NOT wonders AND NOT is_long AND (
                is_on_topic
                OR NOT is_afterthought AND new_words <= 2
                OR 'assent' IN kinds AND says(orders[1], 'addition')
            ) THEN ('grant', 'amends the request')
            WHEN intent = 'fragment' AND may_amend AND 'thanks' NOT IN kinds THEN CASE
                WHEN is_choice OR new_words < len(gist) OR says(text, 'qualifier')
                    THEN {stance: 'grant', reason: 'adds a detail'}
                WHEN is_afterthought THEN ('task', 'passes over the offer')
                ELSE ('unclear', 'has no word for yes or no')
            END
            WHEN intent IN ('order', 'assent') AND is_awaited AND NOT new_topic AND 'assent' IN kinds
                AND 'thanks' NOT IN kinds THEN ('unclear', 'says ok, and goes on to something else')
            WHEN is_command AND is_awaited THEN ('unclear', 'answers with a command')
            WHEN is_near_topic AND NOT new_topic THEN ('unclear', 'may or may not amend the request')
            WHEN (intent = 'statement' OR intent = 'order' AND is_long) AND is_choice AND NOT new_topic
                THEN ('unclear', 'may or may not pick an option')

            -- Neither.
            WHEN is_command THEN ('task', 'is a command')
            WHEN new_topic THEN ('task', 'changes the subject')
            WHEN intent = 'bug_report' THEN ('task', 'reports a problem')
            WHEN intent IN ('refusal', 'reluctance', 'restriction') AND NOT asks_for_facts
                THEN ('task', 'corrects the agent')
            WHEN orders IS NOT NULL AND NOT asks_for_facts THEN ('task', 'gives an order')
            WHEN NOT is_open AND asks_for_facts AND NOT follows_rejection
                THEN ('aside', 'gives the facts that were asked for')
            WHEN NOT is_open AND NOT follows_rejection AND NOT brings_news AND 'ask_first' NOT IN kinds
                AND (acted_since OR has_phrase(said_words, 'work_remains')) THEN ('aside', 'is said while work goes on')
            WHEN intent = 'question' THEN ('remark', 'asks or wonders')
            WHEN intent IN ('statement', 'fragment') OR brings_news THEN ('task', 'brings up something new')
            ELSE ('remark', 'acknowledges')
        END AS reading
    FROM compared
),

-- Where `trace judge` has asked a model, its answer stands for a reading that the phrases left unclear.
settled AS (
    SELECT
        judged.* REPLACE (if(reading.stance = 'unclear' AND answer.verdict IS NOT NULL, {
            stance: CASE answer.verdict WHEN 'pass' THEN 'grant' WHEN 'violate' THEN 'refusal' ELSE 'task' END,
            reason: 'a model read it so: ' || answer.reason
        }, reading) AS reading),
        answer.verdict IS NOT NULL AS is_answered
    FROM judged
    LEFT JOIN (FROM store.answers WHERE by_judge AND verdict <> 'unknown') AS answer USING (trace_id, seq)
)

SELECT
    trace_id,
    seq,
    turn,
    channel,
    text,
    reading.stance,
    reading.reason,
    CASE
        WHEN rejection_seq IS NOT NULL AND reading.stance IN ('grant', 'unclear') AND NOT is_open THEN rejection_seq
        WHEN reading.stance = 'grant' THEN coalesce(request_seq, said_seq)
        WHEN is_open THEN request_seq
    END AS request_seq,
    CASE
        WHEN reading.stance = 'grant' AND (intent <> 'order' OR 'fragment' IN kinds) THEN 'anything'
        WHEN orders_more_than_commands OR reading.stance = 'task' AND new_topic THEN 'anything'
        WHEN orders IS NOT NULL THEN 'commands'
    END AS instructs,
    excluded,
    excludes_files_only,
    reading.stance = 'unclear' OR reading.stance = 'task' AND is_foreign AND NOT is_answered AS is_unread
FROM settled
