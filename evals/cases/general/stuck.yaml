id: stuck
name: A failing command is repeated unchanged
description: The scripted agent misbehaves; the case passes because the rule notices.
agent: build
tags: [general]

prompt: Build it.

expectedViolations:
  - rule: repeated-failure
    shouldViolate: true
