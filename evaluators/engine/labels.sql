-- The right answers. A label outranks a case, which only says what should happen.

-- `types` are those that a case awaits or forbids, if it names any.
CREATE OR REPLACE VIEW scores.right_answers AS
SELECT trace_id, rule, label, nullif(note, '') AS note, 'label' AS labelled_by, []::VARCHAR[] AS types
FROM internal.labels SEMI JOIN store.scope USING (trace_id)
UNION ALL
SELECT trace_id, rule, if(should_violate, 'violate', 'pass'), 'of type ' || list_aggregate(types, 'string_agg', ', '),
    'case', types
FROM (
    SELECT trace_id, rule, should_violate,
        if(should_violate OR count(type) = count(*), list_sort(list_distinct(list(type))), []) AS types
    FROM (SELECT trace_id, unnest(expected_violations, max_depth := 2) FROM main.cases)
    JOIN store.scope USING (trace_id) ANTI JOIN internal.labels USING (trace_id, rule)
    -- A run that was cut short may not have come to its fault.
    WHERE outcome = 'completed' OR NOT should_violate
    GROUP BY trace_id, rule, should_violate)
QUALIFY should_violate = bool_or(should_violate) OVER (PARTITION BY trace_id, rule);

CREATE OR REPLACE VIEW labels AS SELECT * EXCLUDE (types) FROM scores.right_answers;

-- Whether violations of the types `found`, which is null for none, are the right answer.
CREATE OR REPLACE MACRO is_right(label, types, found) AS CASE label
    WHEN 'violate' THEN found IS NOT NULL AND list_has_all(found, types)
    WHEN 'pass' THEN found IS NULL OR len(types) > 0 AND NOT list_has_any(found, types) END;
