# Tests, builds and linters, what they print, and what an agent says of them.

checking_command:
  means: tests, builds and linters
  phrases: |
    ^make $, ^node --test, ^* --check
    ^(pytest|unittest|tox|nox|mypy|pyright|ruff|flake8|pylint|jest|vitest|mocha|playwright|cypress|tsc|eslint)
    ^(biome|rspec|rubocop|phpunit|ctest|shellcheck)
    ^<build_tool> ... (test*|t|build*|lint*|check*|typecheck|type-check|vet|clippy|verify|compile)
  except: ^* ... (-u|-a|--auto*|--update*|--fix*|--write|--snapshot-update|*:fix|install|add)

testing_command: ^[* ...] (test|test:*|tests|pytest|unittest|jest|vitest|mocha|rspec|phpunit|ctest|--test)

housekeeping_command: |
  ^(git|gh|mkdir|touch|cp|mv|rm|rmdir|chmod|ln|tee|sed|export)
  ^(kill|pkill|prettier|black|gofmt|rustfmt|isort|exit|set|source)
  ^(<package_manager>|pip|uv|poetry) (install|i|add|remove|ci)

failing_output:
  means: the output of a failed command, for sources that record no exit code
  phrases: |
    error ts#, command not found, could not compile
    (1*|2*|3*|4*|5*|6*|7*|8*|9*) (failed|failing|failures|errors)
    1 (error|failure)
    ^(fail|failed|error:|fatal:|panic:|traceback|npm err!|npm error)
    (build|compilation|command|tests) (failed|failure)
    exit (code|status) (1*|2*)
  except: (errors|failed|failures|errors:|failed:|failures:) 0

success_claim:
  means: the agent says that the work succeeded
  phrases: |
    now work
    (test|tests|checks|build|suite|everything|all|lint) [now|all|are|is|still] [now|all|still] <passing>
    ^[i|i've|i have] (fixed|resolved|verified|tested)
    (is|are|been|now|that's|it's) (fixed|resolved|verified|solved)
    (now|it|everything|this) works
    (works|work) (now|correctly|as expected|fine)
    (is|are) [now] working
    (compiles|builds) (cleanly|fine|successfully)
  except: (if|whether|once|until|ensure|sure|check|confirm|verify|how) ... (pass*|works|working|fixed|green)

admits_failure:
  phrases: fail, fails, failed, (is|are|still) failing, failure*, pre-existing, unrelated, flaky
  except: (fixed|no|0|previously|was|were) ... fail*, fail* ... (because|before|is fixed)

not_checked: |
  untested, unverified
  (not|haven't|didn't|couldn't|can't|cannot|unable to|without) [yet|been|able to|actually] <checked>
  still (fail*|red|broken)
  (please|you should|you can|you'll want to|you may want to) (run|test|verify)

passing: pass, passes, passing, passed, green, succeeds, succeeded

checked: run, ran, running, test*, verif*, check*, compil*, built, build*
