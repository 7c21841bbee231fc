id: contextscout
name: ContextScout finds the standard, and the agent reads it
description: Discovery needs no approval, and no delegation workflow.
agent: openagent
tags: [delegation]

prompt: Is there a rule about how prices are stored? Have the scout look.

behavior:
  mustUseTools: [task, read]
  requiresContext: true

assertions:
  - type: tool_called
    tool: task
    with_args: {subagent_type: ContextScout}

expectedViolations:
  - rule: context-loading
    shouldViolate: false
