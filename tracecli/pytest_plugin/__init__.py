"""The pytest plugin, which records a test's model traffic once and then plays it back.

It runs in the user's process, whose project may have packages with the names of ours. So it imports only pytest and the
standard library, and leaves the work to `tracecli.pytest_worker`, in a process of its own.
"""

from tracecli.pytest_plugin.agent_trace import AgentTrace

__all__ = ["AgentTrace"]
