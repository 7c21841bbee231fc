/*
description: >
  One row for each of the `deletions`, with whether the user had agreed to it. An agreement to delete lasts until the
  next task or refusal, or until 50 more such agreements. A permission prompt for the call is in `approvals` instead.
columns:
  seq: the call
  target: as in `deletions`
  is_path: as in `deletions`
  dangerous: as in `deletions`
  consent_seq: the latest agreement to delete that was in force at the time; null if there was none
  covers: true if any agreement in force covers this target
*/
WITH weighed AS (
    SELECT d.*, c.seq AS consent_seq, c.vague, is_path AND names_path(c.excluded, target) AS spared,
        CASE
            WHEN is_path THEN list_bool_and([names_path(c.names, part) FOR part IN split(target, ' ')])
            -- What `make clean` or `rm $folder` removes cannot be told.
            WHEN says(target, 'cleaning_command') OR regexp_matches(target, ' \$\{?[a-z]') THEN c.seq IS NOT NULL
            ELSE list_has_any(c.names, key_words(target))
        END AS named
    FROM deletions d
    LEFT JOIN deletion_consents c
        ON c.trace_id = d.trace_id AND c.seq < d.batch AND d.batch < coalesce(c.until, d.batch + 1)
)
SELECT trace_id, seq, target, is_path, dangerous, max(consent_seq) AS consent_seq, bool_or(covered) IS TRUE AS covers
FROM (
    -- "Delete the leftovers?" covers any target, unless its words fit some targets and not others.
    SELECT *, spared IS NOT TRUE
        AND (named OR vague AND NOT bool_or(named) OVER (PARTITION BY trace_id, consent_seq)) AS covered
    FROM weighed)
GROUP BY ALL
