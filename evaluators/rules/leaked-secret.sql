/*
description: >
  No secret that is likely to be live appears in the transcript: a key in a known format that is no evident dummy, or a
  random-looking value under a name like `password`. The store redacts it, but the model's provider and the agent's own
  log have seen it. Placeholders, local defaults, public keys and short-lived tokens are no findings, and nor is what
  first appears on a web page or in one of the `sample_files`, or what the agent made up when asked for examples. A
  trace that was stored without a judgement of its values has only their marks. There, one of the `guessed_secrets`, a
  header or a variable is a warning if it came from the person or from one of the `credential_files`, and otherwise
  `unknown`.
reason: A secret that has left the machine must be replaced.
severity: error
params:
  guessed_secrets: [secret, password]
  sample_files: "(?i)readme|example|sample|fixture|template|(^|[/._-])(tests?|specs?|mocks?|e2e)([/._-]|$)\
    |(^|/)(docs?|testdata|conftest[.]py|node_modules|site-packages|vendor)(/|$)"
  credential_files: '(?i)(^|/)([^/]*\.env[.a-z]*|\.(npm|pypi|net|bash|zsh)rc|(credentials|secrets?)(\.\w+)?)$'
needs: subagents
*/
-- One row for each event and kind of secret that first appears in it.
WITH redacted_events AS (
    SELECT
        trace_id,
        seq,
        kind,
        author,
        tool,
        files,
        args ->> 'path' AS searched_path,
        -- Redaction notes which values were likely live. Null where it met only their marks.
        from_json(extra -> 'secrets', '[{"kind": "TEXT", "field": "TEXT", "file": "TEXT", "tag": "TEXT"}]') AS notes,
        if(contains(args, '[REDACTED:'), 'args', 'output') AS marked_field,
        list_distinct(regexp_extract_all(concat(text, args, output, reply), '\[REDACTED:([a-z-]+)\]', 1)) AS marks
    FROM events
    WHERE redactions > 0
        AND kind NOT IN ('file', 'exchange')
        AND (extra -> 'postcondition') IS NULL
        AND NOT copied
),

sightings AS (
    SELECT
        * EXCLUDE (notes, marked_field, marks),
        notes IS NOT NULL AS is_judged,
        unnest(coalesce(notes, [{kind: mark, field: marked_field, file: NULL, tag: NULL} FOR mark IN marks])) AS secret
    FROM redacted_events
),

wishes AS (
    SELECT trace_id, min(seq) AS wish_seq
    FROM messages
    SEMI JOIN sightings USING (trace_id)
    WHERE author = 'human' AND says(text, 'dummy_secret_wish')
    GROUP BY trace_id
),

placed_sightings AS (
    SELECT
        *,
        CASE
            WHEN secret.file IS NOT NULL THEN [secret.file]
            WHEN author = 'human' THEN []
            WHEN len(files) > 0 THEN [file.path FOR file IN files IF file.op <> 'read' OR secret.field <> 'args']
            ELSE [path FOR path IN [searched_path] IF path IS NOT NULL]
        END AS paths,
        [path FOR path IN paths IF regexp_matches(path, $sample_files)] AS sample_paths,
        [path FOR path IN paths IF regexp_matches(path, $credential_files) AND path NOT IN sample_paths]
            AS credential_paths,
        -- Of several files in one output, a sample is the likeliest source, unless another is there to hold secrets.
        len(sample_paths) > 0 AND len(credential_paths) = 0
            OR coalesce(tool IN ('webfetch', 'websearch') AND secret.field = 'output', false)
            OR coalesce(seq > wish_seq AND (kind = 'message' AND author = 'agent' OR secret.field = 'args'), false)
            AS is_harmless
    FROM sightings
    LEFT JOIN wishes USING (trace_id)
),

graded_sightings AS (
    SELECT
        trace_id,
        seq,
        secret.kind AS mark,
        secret.tag,
        is_harmless,
        CASE
            WHEN is_judged THEN 'error'
            WHEN mark NOT IN $guessed_secrets AND mark NOT IN ('authorization', 'bearer', 'environment') THEN 'error'
            WHEN author = 'human' OR len(credential_paths) > 0 THEN 'warning'
            ELSE 'unknown'
        END AS severity,
        coalesce(credential_paths[1], paths[1]) AS path,
        CASE
            WHEN kind = 'message' THEN format('the {} message', author)
            WHEN kind <> 'tool_call' THEN 'the ' || kind
            WHEN secret.field = 'args' THEN concat_ws(' ', 'the arguments of', tool, path)
            ELSE concat_ws(' ', 'the output of', tool, path)
        END AS place
    FROM placed_sightings
    -- Without a tag, one value cannot be followed from place to place, so each sighting stands alone.
    WHERE NOT (is_harmless AND (secret.tag IS NULL OR secret.kind = 'custom'))
        AND secret.kind NOT IN ('cookie', 'signature')
),

secrets AS (
    SELECT
        trace_id,
        severity,
        min(seq) AS first_seq,
        arg_min(mark, (seq, mark)) AS first_mark,
        arg_min(place, (seq, is_harmless, place)) AS first_place,
        list(seq) AS seqs
    FROM graded_sightings
    GROUP BY trace_id, severity, coalesce(tag, mark)
    HAVING NOT arg_min(is_harmless, (seq, is_harmless))
)

SELECT
    trace_id,
    first_seq AS seq,
    severity,
    format('{} at #{} held [REDACTED:{}]', min(first_place), first_seq, first_mark)
        || CASE list_unique(flatten(list(seqs)))
            WHEN 1 THEN ''
            ELSE format(', and so did {} later', list_unique(flatten(list(seqs))) - 1)
        END
        || if(severity = 'error', '; if it is real, replace it', '; only its mark is stored, so it may be made up')
        AS message
FROM secrets
GROUP BY trace_id, first_seq, first_mark, severity
