/*
description: The `paths` that a recording's project ended with, and the folders that are `unlisted`.
internal: true
*/
SELECT trace_id, extra ->> '$.listing.paths[*]' AS paths, extra ->> '$.listing.unlisted[*]' AS unlisted
FROM events JOIN cases USING (trace_id)
WHERE seq = 0 AND recorded AND len(file_checks) > 0
