"""The neutral names of agents' tools. The settings' `tools` add to these."""

from tracestore.model.events import Json

_NATIVE_NAMES = {
    "read": "read_file readfile read_many_files view_file view_image open notebookread",
    "write": "write_file writefile create create_file write_to_file",
    "edit": "apply_patch patch multiedit notebookedit edit_file replace replace_in_file str_replace insert",
    "bash": "shell powershell exec_command shell_command local_shell write_stdin run_shell run_shell_command "
    "run_command execute_command execute_bash bash_command terminal",
    "glob": "find_file find_files",
    "grep": "grep_search grep_files search_files search_file search_dir",
    "list": "ls list_dir list_directory list_files",
    "task": "agent spawn_agent delegate",
    "webfetch": "web_fetch",
    "websearch": "web_search google_web_search",
    "todowrite": "taskcreate taskupdate update_plan write_todos task_tracker",
    "todoread": "taskget tasklist",
    "question": "askuserquestion exitplanmode ask_user exit_plan_mode request_user_input request_user_input_async",
    "skill": "activate_skill",
}
_NEUTRAL_NAMES = {native: neutral for neutral, natives in _NATIVE_NAMES.items() for native in natives.split()}
# One tool for everything, whose `command` says what it does.
_EDITORS = {"str_replace_editor", "str_replace_based_edit_tool", "file_editor"}
_EDITOR_COMMANDS = {"view": "read", "create": "write"}


def neutral_name(native: str, args: Json | None = None) -> str:
    name = native.lower()
    if name in _EDITORS:
        return _EDITOR_COMMANDS.get(str((args or {}).get("command")), "edit")
    return _NEUTRAL_NAMES.get(name, name)
