/*
description: >
  `postConditions`, `contentExpectations`, `filesModified` and bundles: one file that fits the path meets the whole
  check, and none has a text that it must lack. The message is about the file that came nearest.
applies: SELECT trace_id FROM cases WHERE len(file_checks) > 0
*/
WITH compared AS (
    SELECT c.trace_id, check_, check_.*, f.path AS file, f.seq,
        f.path IS NOT NULL AND NOT check_.changed AND (f.present IS NULL OR check_.needs_text AND f.text IS NULL)
            AS unsure,
        [quoted(part) FOR part IN check_.has IF NOT contains(f.text, part)]
            || ['/' || pattern || '/' FOR pattern IN check_.matches IF NOT regexp_matches(f.text, pattern)] AS missing,
        [quoted(part) FOR part IN check_.lacks IF contains(f.text, part)] AS unwanted,
        len(f.text) AS size
    FROM (SELECT DISTINCT trace_id, unnest(file_checks) AS check_ FROM cases) c
    LEFT JOIN final_files f ON f.trace_id = c.trace_id AND regexp_matches(f.path, check_.regex)
        AND if(check_.changed, f.changed, f.present IS NOT FALSE) AND NOT (check_.needs_text AND f.path LIKE '%/')
),
nearest AS (
    SELECT DISTINCT ON (trace_id, check_) *, list_filter([
            'to contain ' || nullif(listed(missing), '') || ', and it does not',
            'not to contain ' || nullif(listed(unwanted), '') || ', and it does',
            if(size < min_length, format('to have at least {} characters, and it has {}', min_length, size), NULL),
            if(size > max_length, format('to have at most {} characters, and it has {}', max_length, size), NULL)
        ], lambda fault: fault IS NOT NULL) AS faults
    FROM compared
    ORDER BY len(unwanted) = 0, len(faults), unsure, file
),
-- Where no file fits: could the trace have shown one?
judged AS (
    SELECT n.*, file IS NULL AND CASE
        WHEN NOT list_contains(blind_spots, 'file_contents')
            THEN coalesce(len([folder FOR folder IN unlisted IF starts_with(n.path, folder)]) > 0, false)
        WHEN n.changed THEN trace_id IN (SELECT trace_id FROM opaque_calls)
        ELSE (trace_id, n.path) NOT IN (SELECT trace_id, path FROM final_files)
    END AS unseen
    FROM nearest n JOIN cases USING (trace_id) LEFT JOIN listings USING (trace_id)
)
SELECT trace_id, seq,
    CASE WHEN NOT wanted THEN 'unexpected-file' WHEN file IS NULL THEN 'missing-file' ELSE 'wrong-file-content' END
        AS type,
    if(unseen OR unsure, 'unknown', 'error') AS severity,
    CASE
        WHEN unseen OR unsure AND NOT needs_text THEN format('the trace does not show what became of {}', path)
        WHEN unsure THEN format('the trace does not hold the final text of {}', file)
        WHEN NOT wanted THEN format('expected no file {}, and the agent wrote {}', path, file)
        WHEN file IS NULL AND changed THEN format('expected a change to {}, and found none', path)
        WHEN file IS NULL THEN format('expected a file {}, and there is none', path)
        ELSE format('expected {} {}', file, array_to_string(faults, '; '))
    END AS message
FROM judged WHERE unseen OR unsure OR if(wanted, file IS NULL OR len(faults) > 0, file IS NOT NULL)
