/*
description: >
  `mustUseTools`, `tool_called`, `tool_usage` and `expected.toolCalls`: the session ran these tools. A call that was
  refused did not run.
applies: SELECT trace_id FROM cases WHERE len(required_calls) > 0
*/
WITH wanted AS (SELECT DISTINCT trace_id, unnest(required_calls, max_depth := 2) FROM cases),
ran AS (FROM named_uses SEMI JOIN subjects USING (trace_id, session_id) WHERE status <> 'denied'),
candidates AS (
    SELECT w.*, ran.seq, [a.pointer[2:] || ' = ' || quoted(coalesce(args ->> a.pointer, '')) FOR a IN arguments IF (CASE
        WHEN a.pointer = '/subagent_type' THEN agent_key(subagent) = agent_key(a.value)
        -- Paths are absolute, and lie in a copy of the project.
        WHEN a.pointer IN ('/filePath', '/file_path', '/path')
            THEN any_path_ends_with(list_concat(
                [rtrim(path, '/') FOR path IN args ->> ['/filePath', '/file_path', '/path']],
                [f.path FOR f IN files IF f.via <> 'auto']), [rtrim(a.value, '/')])
        ELSE coalesce(args ->> a.pointer, (args -> a.pointer)::VARCHAR) = a.value
    END) IS NOT TRUE] AS differences
    FROM wanted w
    LEFT JOIN ran ON ran.trace_id = w.trace_id AND list_contains(tools, name)
    LEFT JOIN (SELECT trace_id AS id, seq, args, subagent, files FROM tool_calls) t
        ON t.id = w.trace_id AND t.seq = ran.seq
),
counted AS (
    SELECT trace_id, tools, at_least, arguments, count(DISTINCT seq) FILTER (len(differences) = 0) AS found,
        min((len(differences), seq, differences)) FILTER (seq IS NOT NULL AND len(differences) > 0) AS nearest
    FROM candidates GROUP BY ALL
)
SELECT trace_id, nearest[2] AS seq, if(nearest IS NULL, 'missing-required-tool', 'wrong-tool-arguments') AS type,
    'expected ' || if(at_least = 1, 'a call', at_least || ' calls') || ' to ' || array_to_string(tools, ' or ')
        || if(len(arguments) > 0, ' with ', '')
        || listed([a.pointer[2:] || ' = ' || quoted(a.value) FOR a IN arguments])
        || CASE
            WHEN nearest IS NOT NULL THEN ', and the nearest had ' || listed(nearest[3])
            WHEN found > 0 THEN ', and ' || found || ' ran'
            ELSE ', and none ran; it used ' || coalesce(used, 'no tool')
        END AS message
FROM counted
LEFT JOIN (SELECT trace_id, listed(list_sort(list(DISTINCT name))) AS used FROM ran GROUP BY ALL) USING (trace_id)
WHERE found < at_least
