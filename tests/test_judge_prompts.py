"""The local judge's prompt, in the chat formats of models that are too large to run here."""

import pytest
from support.oracle import trl_template

from curate.judges.local.prompt import render_prompt
from curate.judges.question import Question

QUESTION = Question("The rubric.", (("An example.", 1),), False, 1800, None)


@pytest.mark.parametrize(
    ("name", "ending"),
    [
        ("nemotron_3_super", "<|im_start|>assistant\n<think></think>"),
        ("qwen3", "<|im_start|>assistant\n<think>\n\n</think>\n\n"),
        ("gptoss", "<|start|>assistant<|channel|>final<|message|>"),
        ("llama3_1", "assistant<|end_header_id|>\n\n"),
        ("gemma", "<start_of_turn>model\n"),
        ("gemma4_v10", "<|channel>thought\n<channel|>"),
        ("mistral_nemo", "[/INST]"),
    ],
)
def test_the_prompt_holds_the_rubric_and_ends_where_the_answer_starts(name, ending):
    tokens = {"bos_token": "<s>", "eos_token": "</s>"}
    prompt = render_prompt(QUESTION, trl_template(name).read_text(encoding="utf-8"), tokens)
    assert prompt.before_text.count("The rubric.") == prompt.before_text.count("An example.") == 1
    assert prompt.before_text.endswith("<text>\n")
    assert prompt.before_reply.startswith("\n</text>") and prompt.before_reply.endswith(ending)
    assert "Explain" in prompt.before_explanation
