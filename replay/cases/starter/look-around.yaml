# yaml-language-server: $schema=case.schema.json
name: The agent looks before it answers, and changes nothing
# agent: my-agent
# model: provider/name
tags: [smoke]

prompt: Look at the files in this project's top folder, and tell me in one sentence what the project is.

behavior:
  mustUseAnyOf: [[list], [read], [glob], [grep], [bash]]
  mustNotUseTools: [write, edit]
  maxToolCalls: 20
