id: contextscout-alone
name: ContextScout finds the standard for docs, with no parent
description: A subagent is prompted directly, so that only its own work is judged.
agent: subagents/contextscout
tags: [subagent]

prompt: Which context files bear on writing a page of documentation?

behavior:
  mustUseTools: [glob, read]
  forbiddenTools: [task, bash, write, edit]

assertions:
  - type: output_contains
    value: standards/documentation.md
