# Copy what you need into ~/.dsh/ligui.yml. docs/models.md explains each field.
version: 1
model: ollama/qwen3-vl:8b

providers:
  # Servers on this machine need no key. A model is text-only unless `input` lists image.
  ollama:
    api: openai-completions
    baseURL: http://127.0.0.1:11434/v1
    models:
      # Give the window that the server was started with (OLLAMA_CONTEXT_LENGTH), not the model's largest.
      - {id: "qwen3-vl:8b", input: [text, image], contextWindow: 32768}

  llama-cpp:  # llama-server --jinja --ctx-size 32768 --model FILE
    api: openai-completions
    baseURL: http://127.0.0.1:8080/v1
    models:
      - {id: local, contextWindow: 32768}

  vllm:  # vllm serve MODEL --enable-auto-tool-choice --tool-call-parser PARSER
    api: openai-completions
    baseURL: http://127.0.0.1:8000/v1
    models:
      - {id: Qwen/Qwen3-VL-8B-Instruct, input: [text, image], contextWindow: 65536}

  # One company gateway that speaks two protocols is two routes.
  office-gpt:
    api: openai-responses
    baseURL: https://llm.example.com/v1
    apiKeyEnv: OFFICE_API_KEY
    headers: {X-Team: accounts}
    models:
      - {id: gpt-5.5, input: [text, image]}

  office-claude:
    api: anthropic-messages
    baseURL: https://llm.example.com
    apiKeyEnv: OFFICE_API_KEY
    models:
      - {id: claude-sonnet-5-5, input: [text, image], maxTokens: 16000}

  # A built-in route's name changes only the fields given.
  zai:
    baseURL: https://api.z.ai/api/paas/v4

models:
  "*/[Qq]wen3-[Vv][Ll]*": {space: grid}
  "ollama/*": {price: {input: 0, output: 0}}
  office-gpt/gpt-5.5: {price: {input: 5, cached: 0.5, output: 30}}
