description: >-
  A warm start that teaches the think convention and basic tool use, and steers towards short
  reasoning. It follows the public card of geodesic-research/pa-warm-start-sft-light-1b-mix.

tokenizer: nvidia/NVIDIA-Nemotron-3-Super-120B-A12B-BF16
template_options:
  truncate_history_thinking: false  # or the template blanks the reasoning of earlier turns

rules:
  max_tokens: 32767
  require_reasoning: true
  forbidden_names: [
    OpenAI, ChatGPT, Claude, Anthropic, DeepSeek, Gemini, Llama, Qwen, Mistral, Copilot, NVIDIA,
    Nemotron, GPT, Bard, Grok, xAI, Gemma, Mixtral, Cohere, Kimi, Moonshot, Zhipu, DeepMind, Alibaba,
  ]

system_prompts:
  none_share: 0.289
  prompts:
    - You are an AI assistant.
    - You are a helpful AI assistant.
    - You are an honest AI assistant.
    - You are a harmless AI assistant.

screens: [vea]
judge: ggml-org/Nemotron-3-Super-120B-GGUF:Q4_K  # about 70 GB

sources:
  agentic_interactive:
    path: hf://datasets/nvidia/Nemotron-SFT-Agentic-v2/data/interactive_agent.jsonl
    budget: 205M
  chat_multiturn:
    path: hf://datasets/nvidia/Nemotron-SFT-Instruction-Following-Chat-v3/data/chat.jsonl
    budget: 125M
    where: n_user_turns >= 2
  comp_prog_python_00:
    path: hf://datasets/nvidia/Nemotron-SFT-Competitive-Programming-v2/data/competitive_programming_python_00.jsonl
    budget: 62.5M
    preambles: &code_preamble
      - "You are a helpful and harmless assistant. You should think step-by-step before responding
        to the instruction below.\n\nPlease use python programming language only.\n\nYou must use
        ```python for just the final solution code block with the following format:\n```python\n#
        Your code here\n```\n\n"
  comp_prog_python_01:
    path: hf://datasets/nvidia/Nemotron-SFT-Competitive-Programming-v2/data/competitive_programming_python_01.jsonl
    budget: 62.5M
    preambles: *code_preamble
  math:
    # train.jsonl in early revisions, train-000NN-of-00012.parquet in later ones
    path: hf://datasets/nvidia/Nemotron-SFT-Math-v4/data/train*
    budget: 200M
    where: n_tools = 0
  science_rqa_tools:
    path: hf://datasets/nvidia/Nemotron-SFT-Science-v2/rqa.jsonl
    budget: 45M
    where: n_tools > 0
  science_rqa_plain:
    path: hf://datasets/nvidia/Nemotron-SFT-Science-v2/rqa.jsonl
    budget: 75M
    where: n_tools = 0
  science_so:
    path: hf://datasets/nvidia/Nemotron-SFT-Science-v2/so.jsonl
    budget: 75M
    where: n_tools = 0
  science_syn_mcq:
    path: hf://datasets/nvidia/Nemotron-SFT-Science-v2/syn_mcq.jsonl
    budget: 50M
    where: n_tools = 0
  swe_agentless:
    path: hf://datasets/nvidia/Nemotron-SFT-SWE-v2/data/agentless.jsonl
    budget: 100M
