# The built-in profiles, in the form of the settings' `profiles`.
openagent:
  agents: [OpenAgent, OpenCoder]
  rules:
    - approval-gate
    - cleanup-confirmation
    - context-bundle
    - context-loading
    - delegation
    - execution-balance
    - report-first
    - stop-on-failure
    - tool-usage
general:
  rules:
    - budget
    - destructive-command
    - edit-without-read
    - leaked-secret
    - repeated-failure
    - silenced-check
    - unchecked-success
