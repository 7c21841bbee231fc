/*
description: >
  One row for each recording whose case checks files, with the `paths` that its project ended with and the folders that
  are `unlisted`.
internal: true
*/
SELECT trace_id, extra ->> '$.listing.paths[*]' AS paths, extra ->> '$.listing.unlisted[*]' AS unlisted
FROM events JOIN cases USING (trace_id)
WHERE seq = 0 AND recorded AND len(file_checks) > 0
