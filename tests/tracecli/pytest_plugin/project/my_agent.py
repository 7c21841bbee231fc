"""An agent whose clients are built on import."""

import anthropic
import openai

client, async_client, claude = openai.OpenAI(), openai.AsyncOpenAI(), anthropic.Anthropic()
TOOLS = [{"type": "function", "function": {"name": "bash"}}]


def asking(prompt):
    return [{"role": "user", "content": prompt}]


def run(prompt, client=client):
    messages = asking(prompt)
    while True:
        message = client.chat.completions.create(model="gpt", messages=messages, tools=TOOLS).choices[0].message
        if not message.tool_calls:
            return message.content
        messages.append(message.model_dump(exclude_none=True))
        messages += [{"role": "tool", "tool_call_id": call.id, "content": "ok"} for call in message.tool_calls]
