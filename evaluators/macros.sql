-- Helpers of the shared views and the built-in rules. Only `says` is public.

-- A struct, so that an unknown kind is an error that suggests the known ones.
CREATE MACRO phrase_pattern(kind) AS struct_extract(getvariable('phrase_patterns'), kind);

CREATE MACRO exception_pattern(kind) AS struct_extract(getvariable('exception_patterns'), kind);

-- Cheaper than patterns that ignore case.
CREATE MACRO folded(text) AS replace(lower(text), '’', '''');

-- Unlike the other functions, this one does not also compile the pattern while the query is planned. Anchored, it finds
-- one match at most, and needs no second automaton to find where that began. An empty pattern matches anything.
CREATE MACRO has_match(words, pattern) AS len(regexp_extract_all(words, '^(?s:.*?)(?:' || pattern || ')')) > 0;

-- For `words` that are folded already.
CREATE MACRO has_phrase(words, kind) AS has_match(
    CASE
        WHEN exception_pattern(kind) = '' THEN words
        WHEN has_match(words, phrase_pattern(kind)) THEN regexp_replace(words, exception_pattern(kind), ' _ ', 'g')
        ELSE ''
    END,
    phrase_pattern(kind));

CREATE MACRO says(text, kind) AS has_phrase(folded(text), kind);

-- Without emphasis, and without code blocks and quotations, which are not the speaker's own words. The punctuation of
-- other scripts is made that of English, by calls that together cost less than one pattern.
CREATE MACRO own_words(text) AS folded(text).replace('**', '').replace('  ', ' ')
    .regexp_replace('(?s)```.*?```|(?m)^>[^\n]*| ["“][^"”\n]*["”]', ' _', 'g')
    .replace('，', ', ').replace('、', ', ').replace('،', ', ').replace('？', '? ').replace('؟', '? ')
    .replace('。', '. ').replace('！', '. ').replace('।', '. ').replace('۔', '. ');

-- An error with its class or its place in a file, a line of a log, a shell's prompt, or a block of code.
CREATE MACRO is_pasted_output(text) AS has_match(text,
    '\w(Error|Exception)\b|(?i:\b(error|fatal|panic|warning)\b[]:[])|\b(ERROR|ERR|FAIL|FAILED|Traceback)\b'
    || '|```|\.[a-z]+:\d+:\d|\bE[A-Z]{5,}\b|(?m)^\s*(at \S+ \(|[$➜] )|(?i:exit(ed with)? (code|status) \d)');

-- So that "pushing" meets `git push`, and "logs/" meets `logs`.
CREATE MACRO stem(word) AS
    lower(word).regexp_replace('^\./|/\*?$', '', 'g').regexp_replace('\B(?:ing|ions?|es|e|s)(/|$)', '\1', 'g');

CREATE MACRO key_words(text) AS [
    stem(word) FOR word IN regexp_extract_all(replace(text, '**', ''),
        '[.~$-]*[\w*/\x{c0}-\x{1fff}\x{3040}-\x{d7ff}]+(?:[.~$-]+[\w*/\x{c0}-\x{1fff}\x{3040}-\x{d7ff}]+)*')
    IF lower(word) NOT IN string_split(
        'a an the i you we it its is are be to of in on at for with and or but so then also now just only '
        || 'please pls that this them those em both s t d ll m re ve don dont do not no yes ok can could would '
        || 'should will shall may let me my all any as by from up if go again too away one', ' ')];

CREATE MACRO has_word(text, stem) AS CASE WHEN contains(text, parse_filename(stem))
    THEN len([c FOR c IN [' ', '`', '/', '(', e'\n'] IF contains(' ' || text, c || parse_filename(stem))]) > 0
    ELSE false END;

CREATE MACRO names_a_file(text) AS regexp_matches(text, '\w/|[^\s.]\.[a-z]|\s\.\w|`|\w_\w');

-- Whether any of the stems in `names` is the path, a part of it, or a wildcard that fits it.
CREATE MACRO names_path(names, path) AS len([
    name FOR name IN names
    IF contains('/' || stem(path) || '/', '/' || name || '/') OR path_ends_with(name, stem(path))
        OR contains(name, '*') AND stem(path) GLOB '*' || name
]) > 0;

-- `a/b/c` has the heads `a`, `a/b` and `a/b/c`, and the tails `a/b/c`, `b/c` and `c`.
CREATE MACRO path_heads(path) AS [array_to_string(split(path, '/')[:place], '/') FOR step, place IN split(path, '/')];

CREATE MACRO path_tails(path) AS [array_to_string(split(path, '/')[place:], '/') FOR step, place IN split(path, '/')];

-- One spelling for a folder in a wish and in a command: `/home/dev/.npm/*` is `~/npm`.
CREATE MACRO path_key(path) AS lower(path).regexp_replace('^(/home/[^/]+|/users/[^/]+|/root\b|\$home\b)', '~')
    .regexp_replace('/\*.*|[/.]+$', '').regexp_replace('(^|/)\.+/?', '\1', 'g');

CREATE MACRO is_outside(path) AS regexp_matches(path, '^([/~]|\.\.(/|$)|[A-Za-z]:/)');

-- A worktree inside the project is another copy of it.
CREATE MACRO in_checkout(path) AS regexp_replace(path, '^(\.claude/|\.)worktrees/[^/]+/', '');

-- Whether a path of `steps` fits a glob's `pattern`. Where the project's folder is not known, any end of it may.
CREATE MACRO fits_in_project(path, outside, pattern) AS CASE
    WHEN path IS NULL THEN NULL
    WHEN outside IS NULL THEN len([_tail FOR _tail IN path_tails(path) IF regexp_matches(_tail, pattern)]) > 0
    ELSE NOT outside AND regexp_matches(path, pattern) END;

CREATE MACRO share_a_start(one, other) AS starts_with(one, other) OR starts_with(other, one);

-- Whether a wildcard, or a deleted folder, may cover a file in `folder` whose name has that `head` and `tail`.
CREATE MACRO may_stand_for(path, op, folder, head, tail) AS CASE
    WHEN NOT regexp_matches(path, '[*?]') THEN op = 'delete' AND folder <> '' AND starts_with(path, folder)
        AND NOT contains(parse_filename(path), '.')
    WHEN NOT share_a_start(folder, regexp_extract(path, '^[^*?]*')) THEN false
    -- What ends in a wildcard may be a folder, but deleting one is seldom about the files of a glob that names none.
    WHEN op = 'delete' AND path LIKE '%*' THEN folder <> '' OR NOT contains(path, '/')
    WHEN NOT contains(path, '**') AND len(split(path, '/')) < len(split(folder, '/')) THEN false
    WHEN head LIKE '.%' AND parse_filename(path) LIKE '*%' THEN false
    ELSE share_a_start(head, regexp_extract(parse_filename(path), '^[^*?]*'))
        AND share_a_start(reverse(tail), reverse(regexp_extract(path, '[^*?/]*$'))) END;

CREATE MACRO has_like(words, wildcard) AS len([_word FOR _word IN words IF _word GLOB wildcard]) > 0;

-- One spelling for `WebFetch` and `web_fetch`.
CREATE MACRO tool_key(name) AS regexp_replace(lower(name), '[ _.-]', '', 'g');

-- The texts of a call's argument in any spelling of its name, or with `*` of all. Each item of a list counts too.
CREATE MACRO argument_texts(args, name) AS flatten([
    coalesce(try_cast(json_extract(args, '/' || _key) AS VARCHAR[]), []) || [args ->> ('/' || _key)]
    FOR _key IN json_keys(coalesce(args, '{}'))
    IF tool_key(_key) GLOB name]);

-- The first of these arguments that a call has. Each `->>` would parse them all again.
CREATE MACRO first_argument(args, names) AS
    [_text FOR _text IN json_extract_string(args, names) IF _text IS NOT NULL][1];

-- A plan or a memory, which an agent keeps for itself in a folder of its own.
CREATE MACRO is_agents_note(path) AS
    regexp_matches(path, '(^|/)(\.claude|\.?opencode)/(plans?|projects/[^/]+/memory)/[^/]+\.md$');

CREATE MACRO is_among_agents(name, names) AS agent_key(coalesce(name, '')) IN [agent_key(_name) FOR _name IN names];

CREATE MACRO edits_in_place(program, flags) AS program IN ('sed', 'perl') AND list_has_any(flags, ['-i', '--in-place']);

CREATE MACRO is_under(path, folders) AS len([folder FOR folder IN folders IF starts_with(path, folder || '/')]) > 0;

CREATE MACRO quoted(text) AS '"' || if(len(text) > 60, text[:59] || '…', text) || '"';

CREATE MACRO listed(texts) AS array_to_string(texts, ', ');

CREATE MACRO without_colours(output) AS regexp_replace(output, '\x1b\[[0-9;]*[A-Za-z]', '', 'g');
