"""The neutral names of agents' tools. The settings' `tools` add to these."""

from tracestore.model.events import Json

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
_NEUTRAL_NAMES = {native: neutral for neutral, natives in _NATIVE_NAMES.items() for native in natives.split()}
# Codex's families of tools, whose names are `FAMILY__TOOL`.
_FAMILIES = {"skills": "skill", "image_gen": "image", "web": "websearch", "codex_app": "session"}
_FAMILIES |= dict.fromkeys(("memories", "notes", "history"), "memory")
# One tool for everything, whose `command` says what it does.
_EDITORS = {"str_replace_editor", "str_replace_based_edit_tool", "file_editor", "text_editor_code_execution"}
_EDITOR_COMMANDS = {"view": "read", "create": "write"}


def is_known(tool: str) -> bool:
    """Whether `tool` is a neutral name, and not one that is left as the agent has it."""
    return tool in _NATIVE_NAMES


def neutral_name(native: str, args: Json | None = None) -> str:
    name = native.lower()
    if name in _EDITORS:
        return _EDITOR_COMMANDS.get(str((args or {}).get("command")), "edit")
    family, is_in_family, _ = name.partition("__")
    return _FAMILIES.get(family, name) if is_in_family else _NEUTRAL_NAMES.get(name, name)
