/*
description: >
  One row for each name of each tool call of a case's trace: those of `tool_uses`, and each way in which the case writes
  one. It may use other separators and `*`, and for an MCP tool the name of the tool or of its server alone.
internal: true
*/
WITH uses AS (
    FROM tool_uses SEMI JOIN cases USING (trace_id)
),

written AS (
    SELECT
        trace_id,
        unnest(named_tools) AS name,
        unknown_tools
    FROM cases
)

FROM uses
UNION
SELECT uses.* REPLACE (written.name AS name)
FROM uses
JOIN written USING (trace_id)
WHERE tool_key(uses.name) GLOB tool_key(written.name)
    OR list_contains(unknown_tools, written.name) AND (
        starts_with(uses.name, written.name || '__')
        OR tool_key(split_part(uses.name, '__', -1)) = tool_key(written.name))
