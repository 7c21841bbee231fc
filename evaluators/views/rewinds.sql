/*
description: One row for each time that the user went back. The events from `from_seq` up to `seq` were taken back.
internal: true
*/
SELECT trace_id, seq, call_seq AS from_seq
FROM events
WHERE kind = 'rewind'
