"""Which files a shell line reads, writes and deletes."""

import pytest

from tracestore.shell.effects import effects_of
from tracestore.shell.parser import parse


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("cat a 'b c' | head -n 5", "read a, read b c"),
        ("cd src && sed -n 1,5p a.ts", "read src/a.ts"),
        ("(cd src; cat a); cat b", "read src/a, read b"),
        ("sed -i.bak -e s/a/b/ a.ts", "write a.ts"),
        ("sed -i '' s/a/b/ a.ts", "write a.ts"),
        ("make && echo done >> log 2>&1", "write log"),
        ("cat <<'EOF' > a.ts\nrm b\nEOF", "write a.ts"),
        ("cat <<EOF | sudo tee /etc/a\nx\nEOF", "write /etc/a"),
        ("ls 2>/dev/null", ""),
        ("rm -rf -- dist -x", "delete dist, delete -x"),
        ("rm a.{js,map}", "delete a.js, delete a.map"),
        ("sudo sh -c 'rm a'", "delete a"),
        ("git rm --cached a", ""),
        ("mv a b lib", "write lib/a, delete a, write lib/b, delete b"),
        ("cd $SOMEWHERE && rm a /b", "delete /b"),
        ('cd $HOME && rm a "$PWD/b" ${TMPDIR}c', "delete ~/a, delete ~/b, delete /tmp/c"),
        ('D=$(mktemp -d); cd "$D" && touch a', "write /tmp/tmp.XXXXXX/a"),
        ("timeout 60 nice -n 5 rm -fvr ~/work", "delete ~/work"),
        ("npx -y rimraf@5 dist", "delete dist"),
        ("git -C web rm -r old", "delete web/old"),
        ("perl -pi -e s/a/b/ a.ts", "write a.ts"),
        ("sed -Ei s/a/b/ a.ts", "write a.ts"),
        ("cp -t lib a", "write lib/a"),
        ("find ~ -type f -delete", "delete ~/**"),
        ("find src -name '*.pyc' -exec rm -f {} \\;", "delete src/**/*.pyc"),
        ("find /var/log -mtime +7 -print0 | xargs -0 rm", "delete /var/log/**/*"),
        ("bash -c 'echo a' > out", "write out, write out"),
        ("for f in a b; do echo x > $f.txt; done", "write a.txt, write b.txt"),
        ("apply_patch <<EOF\n*** Delete File: a\nEOF", "delete a"),
        ('rm "$file"', ""),
        ("ls && > a; echo >& b 2>&1", "write a, write b"),
        ("true && (cd src && ls) > a", "write a"),
        ("bash -c 'cd src && ls' > a", "write a, write a, write a"),
        ("cd src; cd -; rm a; pushd lib; cd x; popd; rm b", "delete a, delete b"),
        ("sh <<< 'rm a'", "delete a"),
        (r"Get-Content -Encoding UTF8 -Path src\a.cs | Select-Object -First 9 Name", "read src/a.cs"),
        (r"cd web\src; cd ..; rm a", "delete web/a"),
        ("Set-Location web; remove-item -Recurse bin, obj -ErrorAction Stop", "delete web/bin, delete web/obj"),
        ('powershell.exe -NoProfile -Command "Remove-Item $env:TEMP/a"', "delete /tmp/a"),
        (r"\rm a\ b c\*", "delete a b, delete c*"),
    ],
)
def test_file_effects(line, expected):
    assert ", ".join(f"{op} {path}" for step in parse(line) for op, path, _ in effects_of(step)) == expected
