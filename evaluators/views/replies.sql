/*
description: >
  One row for each message or answer of the user's, and for each permission prompt that they refused, with how the rules
  interpret it.
columns:
  seq: the message, the `question` call or the prompt
  channel: one of `text`, `question` and `permission`
  text: what the user said or chose
  stance: >-
    one of `grant` (a yes to a request), `refusal`, `task` (a new one), `remark` (such as thanks), `aside` (said while
    work goes on, and changes nothing) and `unclear` (an answer that the phrases cannot read with confidence, and that
    `trace judge` has not settled)
  request_seq: the request that it grants, or that was open at the time
  instructs: if it says what to do next, `commands` (only to run something) or `anything`
  excluded: word stems for what the user ruled out, such as `push` in "yes, but don't push"
  excludes_files_only: true if that rules out only changing files, and not running them
  reason: why it has that stance, in a few words
  rewound_seq: the `rewind` event that took it back; null if none did
*/
WITH heard AS (
    SELECT trace_id, seq, turn, channel, text, stance, request_seq, instructs, excluded, excludes_files_only, reason
    FROM readings
    UNION ALL BY NAME
    SELECT
        trace_id,
        seq,
        turn,
        'permission' AS channel,
        reply AS text,
        'refusal' AS stance,
        seq AS request_seq,
        'refuses a permission prompt' AS reason
    FROM events
    WHERE kind = 'permission' AND reply = 'reject' AND tool IN ('bash', 'write', 'edit', 'task')
),

taken_back AS (
    SELECT
        heard.trace_id,
        heard.seq,
        min(rewind.seq) AS rewound_seq
    FROM heard
    JOIN rewinds AS rewind ON rewind.trace_id = heard.trace_id AND heard.seq BETWEEN rewind.from_seq AND rewind.seq
    GROUP BY ALL
)

SELECT heard.*, taken_back.rewound_seq
FROM heard
LEFT JOIN taken_back USING (trace_id, seq)
