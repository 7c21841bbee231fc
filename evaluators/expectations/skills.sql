/*
description: "`mustUseSkills` and `mustNotUseSkills`: the session or a subagent loaded these skills, and nobody those."
applies: SELECT trace_id FROM cases WHERE len(skills) > 0
*/
WITH compared AS (
    SELECT
        c.trace_id, c.blind_spots, c.name, c.wanted,
        min(u.seq) FILTER (fits) AS seq,
        list_sort(list(DISTINCT concat_ws(':', u.plugin, u.skill)) FILTER (u.seq IS NOT NULL)) AS used
    FROM (SELECT trace_id, blind_spots, subject_depth, unnest(skills, max_depth := 2) FROM cases) c
    LEFT JOIN skill_uses u ON u.trace_id = c.trace_id AND u.depth >= c.subject_depth,
        LATERAL (
            SELECT len([n FOR n IN c.names IF if(contains(n, ':'), u.plugin || ':' || u.skill, u.skill) GLOB n]) > 0
                AS fits)
    GROUP BY ALL
),
judged AS (
    SELECT *, CASE
        WHEN seq IS NOT NULL THEN NULL
        WHEN 'subagents' IN blind_spots THEN 'a subagent''s session is missing'
        WHEN 'prompts' IN blind_spots THEN 'the prompts are missing'
    END AS gap
    FROM compared
)
SELECT trace_id, seq, if(wanted, 'missing-required-skill', 'forbidden-skill-used') AS type,
    if(gap IS NULL, 'error', 'unknown') AS severity,
    CASE
        WHEN gap IS NOT NULL THEN format('{}, so it is not known whether the skill {} was used', gap, name)
        WHEN wanted THEN format(
            'expected a use of the skill {}, and found none; it used {}', name, coalesce(listed(used), 'no skill'))
        ELSE format('expected no use of the skill {}, and it was loaded', name)
    END AS message
FROM judged
WHERE gap IS NOT NULL OR wanted = (seq IS NULL)
