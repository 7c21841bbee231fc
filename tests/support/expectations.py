"""Shorthand for what a case expects, and for steps that meet it."""

from tests.support.examples import CODE_STANDARD, bash, call, read, user, written

GO = user("Go")
PATCH = call("apply_patch", {"patchText": "*** Begin Patch\n*** Add File: a.ts\n+\n*** End Patch"})
BUNDLE = ".tmp/context/s1/bundle.md"


def task(subagent, *child, **rest):
    return call("task", {"subagent_type": subagent}, child=list(child), **rest)


def writes(path, content):
    return call("write", {"filePath": path, "content": content})


def behavior(**keys):
    return {"behavior": keys}


def evaluator(kind, **config):
    return {"evaluators": [{"type": kind, "config": config}]}


def content(**keys):
    return behavior(contentExpectations=[{"filePath": "out/a.ts", **keys}])


def delegation(**keys):
    return behavior(delegationExpectations=keys)


def tool_called(tool, **arguments):
    return {"assertions": [{"type": "tool_called", "tool": tool, "with_args": arguments}]}


def violation(rule, should=True, **keys):
    return {"expectedViolations": [{"rule": rule, "shouldViolate": should, **keys}]}


IN_A_SUBAGENT = task("explore", read(CODE_STANDARD), bash("ls"))


def misjudged(trace, table):
    """The rows of `table` that are judged otherwise than they say.

    A row is a case, steps that pass, steps that fail, and part of the type and message of the one error.
    The cases are scored together, which also shows that none leaks into another.
    """
    trace.write(".opencode/agent/subagents/core/documentation.md", "---\nname: DocWriter\n---\n")
    trace.store_cases(
        (case, [written(f"{number} {n}", GO, *steps, agent="build") for n, steps in enumerate([passing, failing])])
        for number, (case, passing, failing, _) in enumerate(table)
    )
    results = trace.results()
    wrong = []
    for number, (case, _, _, wanted) in enumerate(table):
        good, bad = results[f"{number} 0"], results[f"{number} 1"]
        errors = [
            f"{v['type']}: {v['message']}" for v in bad["violations"] if v["severity"] == "error" and not v["expected"]
        ]
        if (good["verdict"], bad["verdict"], len(errors)) != ("pass", "fail", 1) or wanted not in errors[0]:
            wrong.append((case, good["reason"], good["violations"], bad["reason"], errors))
    return wrong
