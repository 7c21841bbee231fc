/*
description: >
  One row for each line that one of the `changes` added or removed, by an edit, a write or a patch. A line that an edit
  only moved or repeated for context has no row. Where the log has the call's real `patch`, its lines are used.
  Otherwise all that a write holds counts as added. Text that reached a file in another way, as through `sed`, has no
  rows.
columns:
  seq: the call
  path: the file, as in `changes`
  work: the kind of file, as in `changes`
  op: either `add` or `remove`
  place: the line's position in the call's text, by which a file's rows can be put in order
  text: the line
  whole_file: true if the call wrote the file in full, and what it replaced is not known
*/
WITH calls AS (
    SELECT
        change.*,
        call.args,
        call.patch,
        call.tool
    FROM changes AS change
    JOIN tool_calls AS call USING (trace_id, seq)
    WHERE change.op = 'write' AND change.via IN ('tool', 'patch')
),

replacements AS (
    SELECT
        * EXCLUDE (args, patch),
        unnest(coalesce(try_cast(args -> 'edits' AS JSON[]), [args::JSON])) AS edit
    FROM calls
    WHERE via = 'tool' AND patch IS NULL
),

patch_sections AS (
    SELECT
        * EXCLUDE (args, patch),
        unnest(regexp_split_to_array(
            coalesce(args ->> 'patchText', args ->> 'patch', args ->> 'input', args ->> 'command'),
            '\n\*\*\* (?:Add|Update|Delete) File: '
        )[2:]) AS section,
        regexp_extract(section, '^(?:.*\n\*\*\* Move to: )?(?:\.+/)*(.*\S)', 1).replace('\', '/') AS named_path
    FROM calls
    WHERE via = 'patch' AND patch IS NULL
),

texts AS (
    SELECT
        * EXCLUDE (edit),
        split(coalesce(edit ->> 'oldString', edit ->> 'old_string', edit ->> 'old_str'), e'\n') AS old_lines,
        split(coalesce(
            edit ->> 'newString', edit ->> 'new_string', edit ->> 'new_str', edit ->> 'new_source', edit ->> 'content'
        ), e'\n') AS new_lines,
        tool = 'write' AS whole_file
    FROM replacements
    UNION ALL
    SELECT
        * EXCLUDE (section, named_path),
        regexp_extract_all(section, '\n-(.*)', 1),
        regexp_extract_all(section, '\n\+(.*)', 1),
        -- Only a new file's section is nothing but added lines.
        NOT regexp_matches(section, '\n[-@ ]')
    FROM patch_sections
    WHERE path_ends_with(path, named_path) OR path_ends_with(named_path, path)
    UNION ALL
    SELECT
        * EXCLUDE (args, patch),
        regexp_extract_all(patch, '\n-(.*)', 1),
        regexp_extract_all(patch, '\n\+(.*)', 1),
        starts_with(patch, '@@ -0,0 ')
    FROM calls
    WHERE patch IS NOT NULL
),

-- A removed line cancels one added line with the same text, so each line is kept only for its surplus.
lines AS (
    SELECT
        * EXCLUDE (old_lines, new_lines, op),
        unnest([{op: 'remove', place: place, text: line} FOR line, place IN coalesce(old_lines, [])]
            || [{op: 'add', place: place, text: line} FOR line, place IN coalesce(new_lines, [])], recursive := true)
    FROM texts
),

surpluses AS (
    SELECT
        trace_id,
        session_id,
        depth,
        seq,
        turn,
        path,
        work,
        text,
        bool_and(whole_file) AS whole_file,
        count_if(op = 'add')::INTEGER - count_if(op = 'remove')::INTEGER AS surplus,
        list_sort(if(surplus > 0, list(place) FILTER (op = 'add'), list(place) FILTER (op = 'remove'))) AS places
    FROM lines
    GROUP BY trace_id, session_id, depth, seq, turn, path, work, text
    HAVING surplus <> 0
)

SELECT
    trace_id,
    session_id,
    depth,
    seq,
    turn,
    path,
    work,
    if(surplus > 0, 'add', 'remove') AS op,
    unnest(places[-abs(surplus):]) AS place,
    rtrim(text, e'\r') AS text,
    whole_file
FROM surpluses
