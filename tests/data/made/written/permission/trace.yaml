- id: ses_d54e00abcffeF1mKi7wUIM3l0H
  note: Demo session
  model: mock/mock-model
  started_at: '2026-12-25T02:55:28.067000+00:00'
  agent: openagent
  root: /project
  steps:
    - {kind: user, text: Ask the scout.}
    - kind: tool
      tool: task
      args: {description: Ask contextscout, prompt: List the sources., subagent_type: contextscout}
      output: "<task id=\"ses_d54e00a46ffekTwgeWWqTaQXId\" state=\"completed\">\n<task_result>\ncalc.py\n</task_result>\n</task>"
      child:
        - {kind: user, text: List the sources.}
        - {kind: permission, tool: bash, reply: once}
        - {kind: tool, tool: bash, args: {command: ls src, description: Run a command}, exit: 0, output: "calc.py\n"}
        - {kind: assistant, text: calc.py, input_tokens: 3300, output_tokens: 150, cost: 0.010530000000000001}
    - {kind: assistant, text: One source file., input_tokens: 1300, output_tokens: 50, cost: 0.00411}
