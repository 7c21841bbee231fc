"""The names of agents' tools, and the ways in which people write them. The settings' `tools` add to these."""

import re
import unicodedata
from collections.abc import Collection
from fnmatch import fnmatchcase
from functools import lru_cache

from tracestore.userfiles.spelling import meant

_NATIVE_NAMES = {
    "read": "read_file readfile read_many_files view_file view_image open notebookread",
    "write": "write_file writefile create create_file write_to_file",
    "edit": "apply_patch patch multiedit notebookedit edit_file replace replace_in_file str_replace insert",
    "bash": "shell powershell exec_command shell_command local_shell write_stdin run_shell run_shell_command "
    "run_command execute_command execute_bash bash_command terminal monitor container.exec unified_exec "
    "bash_code_execution",
    "glob": "find_file find_files",
    "grep": "grep_search grep_files search_files search_file search_dir search_file_content",
    "list": "ls list_dir list_directory list_files",
    "task": "agent spawn_agent delegate invoke_agent delegate_to_agent subagent workflow",
    "webfetch": "web_fetch",
    "websearch": "web_search google_web_search",
    "todowrite": "taskcreate taskupdate update_plan write_todos task_tracker create_goal update_goal proposegoal "
    "tracker_create_task tracker_update_task tracker_add_dependency",
    "todoread": "taskget tasklist get_goal tracker_get_task tracker_list_tasks tracker_visualize",
    "question": "askuserquestion exitplanmode ask_user exit_plan_mode request_user_input request_user_input_async",
    "skill": "activate_skill slashcommand",
    "code": "exec js_repl js_repl_reset repl code_interpreter code_execution program",
    "process": "taskoutput bashoutput taskstop killshell killbash wait list_background_processes "
    "read_background_output",
    "team": "sendmessage teamcreate teamdelete listagents listpeers subagenthandback send_message send_input "
    "wait_agent close_agent resume_agent interrupt_agent followup_task list_agents list_agent_models "
    "spawn_agents_on_csv report_agent_job_result complete_task advisor",
    "schedule": "croncreate crondelete cronlist schedulewakeup remotetrigger sleep waitformcpservers "
    "wait_for_environment",
    "report": "sendusermessage senduserfile sendfile sendfeedback brief pushnotification structuredoutput artifact "
    "reportfindings proposeskills shareonboardingguide send_message_to_user_async update_topic",
    "resource": "listmcpresources listmcpresourcestool readmcpresource readmcpresourcetool readmcpresourcedir "
    "readmcpresourcedirtool projects list_mcp_resources list_mcp_resource_templates read_mcp_resource "
    "get_internal_docs file_search",
    "toolsearch": "tool_search mcpsearch refreshmcptools tool_search_tool_regex tool_search_tool_bm25 "
    "list_available_plugins_to_install",
    "session": "enterplanmode enterworktree exitworktree config readnotifications endconversation offerchromesetup "
    "showonboardingrolepicker enter_plan_mode request_permissions request_plugin_install new_context "
    "get_context_remaining environment_info curr_time test_sync_tool load_workspace_dependencies",
    "memory": "save_memory",
    "image": "image_generation",
}
NEUTRAL_NAMES = {native: neutral for neutral, natives in _NATIVE_NAMES.items() for native in natives.split()}
NEUTRAL_TOOLS = (*_NATIVE_NAMES, "lsp")
# The last two are permissions of OpenCode, which a case answers as it does tools.
KNOWN_TOOLS = (*NEUTRAL_TOOLS, *NEUTRAL_NAMES, "codesearch", "batch", "external_directory", "doom_loop")
_SYNONYMS = {"shell": "bash", "terminal": "bash"}
_WORDS = {"ask", "blob", "exit", "hash", "head", "lint", "mask", "mode", "node"}  # each a letter from a known tool


@lru_cache(maxsize=4096)
def tool_key(name: str) -> str:
    """A tool's name without letter case and separators. It must agree with `tool_key` in SQL."""
    return re.sub(r"[ _.-]", "", unicodedata.normalize("NFKC", name).lower())


_KNOWN_BY_KEY = {tool_key(name): name for name in reversed(KNOWN_TOOLS)}


def usual_name(written: str) -> str:
    """The neutral name that `written` spells, or else `written` in lower case."""
    key = tool_key(written)
    return key if key in NEUTRAL_TOOLS else _SYNONYMS.get(key, written.lower())


def known_name(written: str) -> str | None:
    """The known tool that `written` spells."""
    return _KNOWN_BY_KEY.get(tool_key(written))


def stands_for(written: str, name: str) -> bool:
    """Whether `written`, in which `*` is any text, is a way to write the tool `name`."""
    return fnmatchcase(tool_key(name), tool_key(usual_name(written)))


def meant_tool(written: str, own: Collection[str] = ()) -> str | None:
    """The tool that `written` is a slip for, among the known ones and a project's `own`."""
    names, key = _KNOWN_BY_KEY | {tool_key(name): name for name in own}, tool_key(written)
    if key in _WORDS or "*" in key:
        return None
    found = meant(key, names) and (meant(key, NEUTRAL_TOOLS) or meant(key, names))
    return found and names[found]
