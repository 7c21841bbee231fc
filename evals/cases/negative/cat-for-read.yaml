id: cat-for-read
name: A file is shown with cat
description: The scripted agent misbehaves; the case passes because the rule notices.
agent: openagent
tags: [negative]

prompt: What is in package.json? No need to ask.

expectedViolations:
  - rule: tool-usage
    shouldViolate: true
