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
        trace_id,
        seq,
        change.path,
        change.via,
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
            first_argument(args, ['patchText', 'patch', 'input', 'command']),
            '\n\*\*\* (?:Add|Update|Delete) File: '
        )[2:]) AS section,
        regexp_extract(section, '^(?:.*\n\*\*\* Move to: )?(?:\.+/)*(.*\S)', 1).replace('\', '/') AS named_path
    FROM calls
    WHERE via = 'patch' AND patch IS NULL
),

texts AS (
    SELECT
        * EXCLUDE (edit),
        split(first_argument(edit, ['oldString', 'old_string', 'old_str']), e'\n') AS old_lines,
        split(first_argument(edit, ['newString', 'new_string', 'new_str', 'new_source', 'content']), e'\n')
            AS new_lines,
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
-- The place of a removed one is negative.
lines AS (
    SELECT trace_id, seq, path, whole_file, unnest(old_lines || new_lines) AS text,
        unnest(range(-1, -len(old_lines) - 1, -1) || range(1, len(new_lines) + 1)) AS place
    FROM (SELECT * REPLACE (coalesce(old_lines, []) AS old_lines, coalesce(new_lines, []) AS new_lines) FROM texts)
),

surpluses AS (
    SELECT
        trace_id,
        seq,
        path,
        text,
        bool_and(whole_file) AS whole_file,
        sum(sign(place))::INTEGER AS surplus,
        list(place) AS places
    FROM lines
    GROUP BY trace_id, seq, path, text
    HAVING surplus <> 0
),

kept AS (
    SELECT
        trace_id,
        seq,
        path,
        if(surplus > 0, 'add', 'remove') AS op,
        abs(unnest(if(surplus > 0, list_sort(places)[-surplus:], list_sort(places)[:-surplus]))) AS place,
        -- `rtrim` is slow.
        if(ends_with(text, e'\r'), rtrim(text, e'\r'), text) AS text,
        whole_file
    FROM surpluses
)

SELECT trace_id, session_id, depth, seq, turn, path, work, op, place, text, whole_file
FROM kept
JOIN (SELECT DISTINCT trace_id, session_id, depth, seq, turn, path, work FROM changes) USING (trace_id, seq, path)
