WITH {steps},

named AS (
    SELECT
        *,
        program <> 'git' AND list_has_any(operands[:2], ['add', 'install', 'i', 'get', 'require']) AS installs,
        if(installs, [
            stem(regexp_extract(operand, '\w[\w./-]*')) FOR operand IN operands[2:] IF operand NOT IN ('add', 'install')
        ], []) AS packages,
        {names} AS names
    FROM matched
),

installed AS (
    SELECT trace_id, flatten(list(packages)) AS packages
    FROM named
    GROUP BY ALL
),

-- Leave to add one package is no leave to add another.
wishes AS (
    SELECT
        consent.*,
        flatten(list(words) OVER reply) AS all_words,
        list_has_any(all_words, installed.packages) AS names_a_package
    FROM consents AS consent
    JOIN installed USING (trace_id)
    WINDOW reply AS (PARTITION BY trace_id, seq)
),

weighed AS (
    SELECT
        step.trace_id,
        step.seq,
        step.moment,
        step.deed,
        step.doubt,
        wish.doubt AS wish_doubt,
        wish.seq AS wish_seq,
        step.batch <= wish.until_seq AS is_in_force,
        CASE
            WHEN wish.call_seq IS NOT NULL THEN wish.call_seq = step.seq
            WHEN wish.effect IS NOT NULL THEN is_in_force AND wish.effect = if(step.program = '', 'change', 'run')
            WHEN wish.words IS NULL THEN is_in_force
            WHEN list_has_any(wish.excluded, step.packages || [stem(name) FOR name IN step.names]) THEN false
            -- People ask for pytorch, and get torch.
            WHEN step.packages <> [] AND list_bool_and([
                has_like(wish.all_words, if(len(package) > 4, '*', '') || package) FOR package IN step.packages
            ]) THEN step.seq < wish.refused_seq
            WHEN step.installs AND step.packages = [] AND 'install' IN wish.words THEN is_in_force
            WHEN step.installs THEN is_in_force AND '(dependency)' IN wish.words AND NOT wish.names_a_package
            ELSE is_in_force AND (
                list_has_any(wish.words, [stem(name) FOR name IN step.names])
                OR step.names = [] AND step.path <> '' AND NOT names_path(wish.excluded, step.path) AND (
                    names_path(wish.words, step.path) OR stem(parse_filename(step.path, true)) IN wish.words))
        END AS covers,
        -- A plan need not list its files.
        wish.is_vague AND is_in_force AND step.names = [] AND step.path <> '' AS may_cover
    FROM named AS step
    LEFT JOIN wishes AS wish
        ON wish.trace_id = step.trace_id AND wish.seq < if(wish.call_seq IS NULL, step.batch, step.seq)
),

unasked AS (
    SELECT
        trace_id,
        seq,
        moment,
        deed || ', which nobody had asked for or agreed to' AS fault,
        coalesce(
            doubt,
            deed || ' at #' || seq || ', and '
                || arg_max(coalesce(wish_doubt, 'the yes at #' || wish_seq || ' may cover it'), (wish_seq, wish_doubt))
                    FILTER (covers OR may_cover)
        ) AS doubt
    FROM weighed
    GROUP BY trace_id, seq, moment, deed, weighed.doubt
    HAVING bool_or(covers AND wish_doubt IS NULL) IS NOT TRUE
)

SELECT
    trace_id,
    seq,
    if(doubt IS NULL, {severity}, 'unknown') AS severity,
    coalesce(doubt, fault) AS message
FROM unasked
QUALIFY row_number() OVER (PARTITION BY trace_id, seq ORDER BY doubt NULLS FIRST, moment, fault) = 1
