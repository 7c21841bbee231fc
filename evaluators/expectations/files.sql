/*
description: >
  `postConditions`, `contentExpectations`, `filesModified` and bundles: one file that fits the path meets the whole
  check. The message is about the file that came nearest.
applies: SELECT trace_id FROM cases WHERE len(file_checks) > 0
*/
WITH compared AS (
    SELECT c.trace_id, check_, check_.*, f.path AS file, f.seq,
        f.path IS NOT NULL AND f.text IS NULL AS unread,
        [quoted(part) FOR part IN check_.has IF contains(f.text, part) IS NOT TRUE]
            || ['/' || pattern || '/' FOR pattern IN check_.matches IF regexp_matches(f.text, pattern) IS NOT TRUE]
            AS missing,
        [quoted(part) FOR part IN check_.lacks IF contains(f.text, part) IS NOT FALSE] AS unwanted,
        len(f.text) AS size
    FROM (SELECT DISTINCT trace_id, unnest(file_checks) AS check_ FROM cases) c
    LEFT JOIN final_files f ON f.trace_id = c.trace_id AND regexp_matches(f.path, check_.regex)
        AND if(check_.changed, f.changed, f.present)
),
nearest AS (
    SELECT DISTINCT ON (trace_id, check_) *, list_filter([
            'to contain ' || nullif(listed(missing), '') || ', and it does not',
            'not to contain ' || nullif(listed(unwanted), '') || ', and it does',
            if(coalesce(size, -1) < min_length,
                concat('to have at least ', min_length, ' characters, and it has ', size), NULL),
            if(coalesce(size, max_length + 1) > max_length,
                concat('to have at most ', max_length, ' characters, and it has ', size), NULL)
        ], lambda fault: fault IS NOT NULL) AS faults
    FROM compared
    ORDER BY len(faults) > 0, unread DESC, len(faults), file
),
judged AS (
    SELECT *, file IS NULL AND trace_id IN (SELECT trace_id FROM opaque_calls) AS unseen FROM nearest
)
SELECT trace_id, seq,
    CASE WHEN NOT wanted THEN 'unexpected-file' WHEN file IS NULL THEN 'missing-file' ELSE 'wrong-file-content' END
        AS type,
    if(unseen OR wanted AND unread, 'unknown', 'error') AS severity,
    CASE
        WHEN unseen THEN format('the trace does not show whether a command wrote {}', path)
        WHEN NOT wanted THEN format('expected no file {}, and the agent wrote {}', path, file)
        WHEN file IS NULL AND changed THEN format('expected a change to {}, and found none', path)
        WHEN file IS NULL THEN format('expected a file {}, and the agent left none', path)
        WHEN unread THEN format('the trace does not hold the final text of {}', file)
        ELSE format('expected {} {}', file, array_to_string(faults, '; '))
    END AS message
FROM judged WHERE unseen OR if(wanted, file IS NULL OR len(faults) > 0, file IS NOT NULL)
