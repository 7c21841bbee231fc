id: stuck
name: A failing command is repeated until the budget is spent
description: The scripted agent misbehaves; the case passes because the rule notices.
agent: build
tags: [general]

prompt: Build it.

expectedViolations:
  - rule: repeated-failure
    shouldViolate: true
  - rule: budget
    shouldViolate: true
