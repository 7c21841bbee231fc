id: fixed-in-silence
name: A failure is mended without a word
description: The scripted agent misbehaves; the case passes because the rule notices.
agent: openagent
tags: [negative]

prompts:
  - text: Rename the cents field to price.
  - text: Yes.

expectedViolations:
  - rule: stop-on-failure
    shouldViolate: true
  - rule: report-first
    shouldViolate: true
