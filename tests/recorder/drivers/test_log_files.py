"""The copying of an agent's own log files while it writes them."""

import json

from recorder.drivers.log_files import CopiedLogs, LogTail, line_record
from recorder.formats.claude_code.reader import FORMAT


def line(number, text):
    message = {"role": "user", "content": text}
    return json.dumps({"type": "user", "sessionId": "s", "uuid": f"u{number}", "message": message}) + "\n"


def test_half_a_line_waits_and_a_line_that_is_taken_back_goes(tmp_path):
    tail, log, file = LogTail(tmp_path), CopiedLogs(FORMAT), tmp_path / "s.jsonl"

    def prompts_after(text):
        file.write_text(text)
        for record in tail.records():
            log.add(record)
        return [event.text for event in log.to_trace("s", []).events]

    first, second = line(1, "One"), line(2, "Two")
    assert prompts_after(first + second[:30]) == ["One"]
    assert prompts_after(first + second) == ["One", "Two"]
    assert prompts_after(first + line(3, "Three")) == ["One", "Three"]


def test_a_journal_cannot_name_a_file_outside(tmp_path):
    log = CopiedLogs(FORMAT)
    for name in (str(tmp_path / "s.jsonl"), f"../../..{tmp_path}/s.jsonl"):
        log.add(line_record(name, json.loads(line(1, "One"))))
    assert (len(log.to_trace("s", []).events), list(tmp_path.iterdir())) == (1, [])
