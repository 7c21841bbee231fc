interactions:
- request:
    body: '{"model":"gpt","messages":[{"role":"system","content":"You work in /shop.
      It is 2026-12-26T10:13:41."},{"role":"user","content":"Read it by chat"}],"tools":[{"type":"function","function":{"name":"read_file","parameters":{"type":"object","properties":{"path":{"type":"string"}}}}}]}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:44539/v1/chat/completions
  response:
    body:
      string: '{"id": "chatcmpl-1", "created": 1, "model": "gpt", "object": "chat.completion",
        "choices": [{"index": 0, "message": {"role": "assistant", "content": "Reading.",
        "tool_calls": [{"id": "call_1_0", "type": "function", "function": {"name":
        "read_file", "arguments": "{\"path\": \"note.txt\"}"}}]}, "finish_reason":
        "tool_calls"}], "usage": {"prompt_tokens": 100, "completion_tokens": 7, "total_tokens":
        107, "prompt_tokens_details": {"cached_tokens": 40}}}'
    headers:
      content-type:
      - application/json
      date:
      - Sat, 26 Dec 2026 10:13:46 GMT
      request-id:
      - req_1
      transfer-encoding:
      - chunked
    http_version: HTTP/1.1
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"gpt","messages":[{"role":"system","content":"You work in /shop.
      It is 2026-12-26T10:13:41."},{"role":"user","content":"Read it by chat"},{"content":"Reading.","role":"assistant","tool_calls":[{"id":"call_1_0","function":{"arguments":"{\"path\":
      \"note.txt\"}","name":"read_file"},"type":"function"}]},{"role":"tool","tool_call_id":"call_1_0","content":"Milk"}],"tools":[{"type":"function","function":{"name":"read_file","parameters":{"type":"object","properties":{"path":{"type":"string"}}}}}]}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:44539/v1/chat/completions
  response:
    body:
      string: '{"id": "chatcmpl-2", "created": 1, "model": "gpt", "object": "chat.completion",
        "choices": [{"index": 0, "message": {"role": "assistant", "content": "Milk."},
        "finish_reason": "stop"}], "usage": {"prompt_tokens": 100, "completion_tokens":
        7, "total_tokens": 107, "prompt_tokens_details": {"cached_tokens": 40}}}'
    headers:
      content-type:
      - application/json
      date:
      - Sat, 26 Dec 2026 10:13:46 GMT
      request-id:
      - req_2
      transfer-encoding:
      - chunked
    http_version: HTTP/1.1
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"gpt","stream":true,"messages":[{"role":"system","content":"You
      work in /shop. It is 2026-12-26T10:13:41."},{"role":"user","content":"Read
      it by chat:stream"}],"tools":[{"type":"function","function":{"name":"read_file","parameters":{"type":"object","properties":{"path":{"type":"string"}}}}}]}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:44539/v1/chat/completions
  response:
    body:
      string: 'data: {"id":"chatcmpl-3","created":1,"model":"gpt","object":"chat.completion.chunk","choices":[{"index":0,"delta":{"role":"assistant","content":""},"logprobs":null,"finish_reason":null}],"obfuscation":""}


        data: {"id":"chatcmpl-3","created":1,"model":"gpt","object":"chat.completion.chunk","choices":[{"index":0,"delta":{"content":"Reading"},"logprobs":null,"finish_reason":null}],"obfuscation":"tgdDzZQoN"}


        data: {"id":"chatcmpl-3","created":1,"model":"gpt","object":"chat.completion.chunk","choices":[{"index":0,"delta":{"content":"."},"logprobs":null,"finish_reason":null}],"obfuscation":"4p8CbCza9f84rOI"}


        data: {"id":"chatcmpl-3","created":1,"model":"gpt","object":"chat.completion.chunk","choices":[{"index":0,"delta":{"tool_calls":[{"index":0,"id":"call_3_0","type":"function","function":{"name":"read_file","arguments":""}}]},"logprobs":null,"finish_reason":null}],"obfuscation":""}


        data: {"id":"chatcmpl-3","created":1,"model":"gpt","object":"chat.completion.chunk","choices":[{"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"{\""}}]},"logprobs":null,"finish_reason":null}],"obfuscation":"i5ctLWPFtnHfvX"}


        data: {"id":"chatcmpl-3","created":1,"model":"gpt","object":"chat.completion.chunk","choices":[{"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"path"}}]},"logprobs":null,"finish_reason":null}],"obfuscation":"nxoLOei8hweR"}


        data: {"id":"chatcmpl-3","created":1,"model":"gpt","object":"chat.completion.chunk","choices":[{"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"\":"}}]},"logprobs":null,"finish_reason":null}],"obfuscation":"rUHqeG4SeL2YT0"}


        data: {"id":"chatcmpl-3","created":1,"model":"gpt","object":"chat.completion.chunk","choices":[{"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"
        \""}}]},"logprobs":null,"finish_reason":null}],"obfuscation":"pcwfVD69dIOOwH"}


        data: {"id":"chatcmpl-3","created":1,"model":"gpt","object":"chat.completion.chunk","choices":[{"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"note"}}]},"logprobs":null,"finish_reason":null}],"obfuscation":"GE614ULltAFb"}


        data: {"id":"chatcmpl-3","created":1,"model":"gpt","object":"chat.completion.chunk","choices":[{"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"."}}]},"logprobs":null,"finish_reason":null}],"obfuscation":"KTNyQ1F0Ux6CQbF"}


        data: {"id":"chatcmpl-3","created":1,"model":"gpt","object":"chat.completion.chunk","choices":[{"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"txt"}}]},"logprobs":null,"finish_reason":null}],"obfuscation":"qGqAnejAZoZrk"}


        data: {"id":"chatcmpl-3","created":1,"model":"gpt","object":"chat.completion.chunk","choices":[{"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"\"}"}}]},"logprobs":null,"finish_reason":null}],"obfuscation":"P2byCUGmRUInZK"}


        data: {"id":"chatcmpl-3","created":1,"model":"gpt","object":"chat.completion.chunk","choices":[{"index":0,"delta":{},"logprobs":null,"finish_reason":"tool_calls"}],"obfuscation":""}


        data: {"id":"chatcmpl-3","created":1,"model":"gpt","object":"chat.completion.chunk","choices":[],"obfuscation":"","usage":{"prompt_tokens":100,"completion_tokens":7,"total_tokens":107,"prompt_tokens_details":{"cached_tokens":40}}}


        data: [DONE]


        '
    headers:
      content-type:
      - text/event-stream
      date:
      - Sat, 26 Dec 2026 10:13:46 GMT
      request-id:
      - req_3
      transfer-encoding:
      - chunked
    http_version: HTTP/1.1
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"gpt","stream":true,"messages":[{"role":"system","content":"You
      work in /shop. It is 2026-12-26T10:13:41."},{"role":"user","content":"Read
      it by chat:stream"},{"content":"Reading.","role":"assistant","tool_calls":[{"id":"call_3_0","function":{"arguments":"{\"path\":
      \"note.txt\"}","name":"read_file"},"type":"function","index":0}]},{"role":"tool","tool_call_id":"call_3_0","content":"Milk"}],"tools":[{"type":"function","function":{"name":"read_file","parameters":{"type":"object","properties":{"path":{"type":"string"}}}}}]}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:44539/v1/chat/completions
  response:
    body:
      string: 'data: {"id":"chatcmpl-4","created":1,"model":"gpt","object":"chat.completion.chunk","choices":[{"index":0,"delta":{"role":"assistant","content":""},"logprobs":null,"finish_reason":null}],"obfuscation":""}


        data: {"id":"chatcmpl-4","created":1,"model":"gpt","object":"chat.completion.chunk","choices":[{"index":0,"delta":{"content":"Milk"},"logprobs":null,"finish_reason":null}],"obfuscation":"qXfD48NkB407"}


        data: {"id":"chatcmpl-4","created":1,"model":"gpt","object":"chat.completion.chunk","choices":[{"index":0,"delta":{"content":"."},"logprobs":null,"finish_reason":null}],"obfuscation":"JDy3ugpBzWzl0CS"}


        data: {"id":"chatcmpl-4","created":1,"model":"gpt","object":"chat.completion.chunk","choices":[{"index":0,"delta":{},"logprobs":null,"finish_reason":"stop"}],"obfuscation":""}


        data: {"id":"chatcmpl-4","created":1,"model":"gpt","object":"chat.completion.chunk","choices":[],"obfuscation":"","usage":{"prompt_tokens":100,"completion_tokens":7,"total_tokens":107,"prompt_tokens_details":{"cached_tokens":40}}}


        data: [DONE]


        '
    headers:
      content-type:
      - text/event-stream
      date:
      - Sat, 26 Dec 2026 10:13:46 GMT
      request-id:
      - req_4
      transfer-encoding:
      - chunked
    http_version: HTTP/1.1
    status:
      code: 200
      message: OK
version: 1
