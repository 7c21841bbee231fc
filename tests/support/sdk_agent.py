"""A small agent on the real SDKs, with one tool. An argument such as `messages:stream` is a conversation."""

import json
import sys
from datetime import datetime
from pathlib import Path

SYSTEM = f"You work in {Path.cwd()}. It is {datetime.now().astimezone():%Y-%m-%dT%H:%M:%S}."
SCHEMA = {"type": "object", "properties": {"path": {"type": "string"}}}


def read_file(arguments):
    return Path(arguments["path"]).read_text()


def chat(prompt, stream):
    import openai

    messages = [{"role": "system", "content": SYSTEM}, {"role": "user", "content": prompt}]
    tools = [{"type": "function", "function": {"name": "read_file", "parameters": SCHEMA}}]
    with openai.OpenAI() as client:
        while True:
            if stream:
                with client.chat.completions.stream(
                    model="gpt", messages=messages, extra_body={"tools": tools}
                ) as events:
                    message = events.get_final_completion().choices[0].message
            else:
                message = client.chat.completions.create(model="gpt", messages=messages, tools=tools).choices[0].message
            if not message.tool_calls:
                return message.content
            messages.append(message.model_dump(exclude_none=True))
            for call in message.tool_calls:
                content = read_file(json.loads(call.function.arguments))
                messages.append({"role": "tool", "tool_call_id": call.id, "content": content})


def responses(prompt, stream):
    import openai

    request = {"model": "gpt", "instructions": SYSTEM, "input": prompt}
    request["tools"] = [{"type": "function", "name": "read_file", "parameters": SCHEMA}]
    with openai.OpenAI() as client:
        while True:
            if stream:
                with client.responses.stream(**request) as events:
                    response = events.get_final_response()
            else:
                response = client.responses.create(**request)
            if not (calls := [item for item in response.output if item.type == "function_call"]):
                return response.output_text
            request["previous_response_id"] = response.id
            request["input"] = [
                {
                    "type": "function_call_output",
                    "call_id": call.call_id,
                    "output": read_file(json.loads(call.arguments)),
                }
                for call in calls
            ]


def messages(prompt, stream):
    import anthropic

    request = {
        "model": "claude",
        "max_tokens": 100,
        "system": SYSTEM,
        "messages": [{"role": "user", "content": prompt}],
    }
    request["tools"] = [{"name": "read_file", "input_schema": SCHEMA}]
    with anthropic.Anthropic() as client:
        while True:
            if stream:
                with client.messages.stream(**request) as events:
                    message = events.get_final_message()
            else:
                message = client.messages.create(**request)
                assert message._request_id
            if not (calls := [block for block in message.content if block.type == "tool_use"]):
                return message.content[-1].text
            results = [
                {"type": "tool_result", "tool_use_id": call.id, "content": read_file(call.input)} for call in calls
            ]
            request["messages"] += [
                {"role": "assistant", "content": message.content},
                {"role": "user", "content": results},
            ]


def converse(name):
    protocol, _, stream = name.partition(":")
    return {"chat": chat, "responses": responses, "messages": messages}[protocol](f"Read it by {name}", bool(stream))


if __name__ == "__main__":
    Path("answers.json").write_text(json.dumps(list(map(converse, sys.argv[1:]))))
