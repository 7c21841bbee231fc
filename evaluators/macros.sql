-- Helpers of the shared views and the built-in rules. Only `says` is public.

-- A struct, so that an unknown kind is an error that suggests the known ones.
CREATE MACRO phrase_pattern(kind) AS struct_extract(getvariable('phrase_patterns'), kind);

CREATE MACRO exception_pattern(kind) AS struct_extract(getvariable('exception_patterns'), kind);

-- The first branch is decided when the query is planned.
CREATE MACRO says(text, kind) AS CASE
    WHEN exception_pattern(kind) = '' THEN regexp_matches(text, phrase_pattern(kind))
    WHEN regexp_matches(text, phrase_pattern(kind))
        THEN regexp_matches(regexp_replace(text, exception_pattern(kind), ' _ ', 'g'), phrase_pattern(kind))
    ELSE false END;

-- Without code blocks and quotations, which are not the speaker's own words.
CREATE MACRO own_words(text) AS regexp_replace(text, '(?s)```.*?```|(?m)^>[^\n]*|[ \t]["“][^"”\n]*["”]', ' _ ', 'g');

-- So that "pushing" meets `git push`, and "logs/" meets `logs`.
CREATE MACRO stem(word) AS regexp_replace(lower(word), '^\./|(?:ing|ions?|es|e|s)?(?:/\*)?[/.]*$', '', 'g');

CREATE MACRO key_words(text) AS
    [stem(word) FOR word IN regexp_extract_all(replace(text, '**', ''), '[\w.*/~$-]+') IF NOT says(word, 'small_word')];

CREATE MACRO names_a_file(text) AS regexp_matches(text, '\w/|\w\.[a-z]|\s\.\w|`|\w_\w');

-- Whether any of `names` is the path, its last part, a folder above it, or a wildcard that fits it.
CREATE MACRO names_path(names, path) AS len([
    name FOR name IN names
    IF name <> '' AND (path_ends_with(stem(path), name) OR path_ends_with(name, stem(path))
        OR contains('/' || regexp_replace(lower(path), '(?:ing|ions?|es|e|s)/', '/', 'g'), '/' || name || '/')
        OR contains('/' || lower(path), '/' || name || '/')
        OR contains(name, '*') AND stem(path) GLOB '*' || name)
]) > 0;

CREATE MACRO quoted(text) AS '"' || if(len(text) > 60, text[:59] || '…', text) || '"';
