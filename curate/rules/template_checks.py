"""Try a template on small conversations, to stop before a long build that it would spoil."""

from curate.errors import CurateError
from curate.recipe.model import Recipe
from curate.rules.text_rules import TextRules
from curate.tokens.omissions import Shape, lost_reasoning_chars, stand_in
from curate.tokens.template import ChatTemplate, Renderer, RenderError

_EXCHANGE: Shape = (("user", True, False, 0), ("assistant", True, True, 0))
_OTHER_SHAPES: list[Shape] = [
    (("system", True, False, 0), *_EXCHANGE),
    (*_EXCHANGE, *_EXCHANGE),
    (_EXCHANGE[0], ("assistant", False, True, 1), ("tool", True, False, 0), _EXCHANGE[1]),
]
_KEEPS_REASONING = {
    "truncate_history_thinking": "false",
    "preserve_thinking": "true",
    "clear_thinking": "false",
    "drop_thinking": "false",
    "keep_past_thinking": "true",
}


def check_template(template: ChatTemplate, recipe: Recipe, rules: TextRules) -> None:
    renderer = Renderer(template)
    texts, failures = {}, []
    for shape in (_EXCHANGE, *_OTHER_SHAPES):
        try:
            texts[shape] = renderer.render(stand_in(shape)).text
        except RenderError as error:  # such rows get the outcome `template_error`, with the cause
            failures.append(error)
    if not texts:
        raise CurateError(
            f"the template {template.name} fails on every kind of conversation: {failures[0]}. "
            "Set what it needs in `template_options`, or use the tokenizer that it was written for."
        )
    for found in rules.search_strings(list(texts.values())):
        if found.forbidden_name:
            raise CurateError(
                f'the template {template.name} itself prints "{found.forbidden_name}", which '
                "rules.forbidden_names forbids. Change that text through `template_options` (such "
                "as `model_identity`), or use `chat_template: think`."
            )
    text = texts.get(_EXCHANGE)
    if text and recipe.rules.require_reasoning and lost_reasoning_chars(stand_in(_EXCHANGE), text):
        raise CurateError(
            f"the template {template.name} prints no reasoning, so 100% of it would be lost, and "
            "this recipe requires it. Use `chat_template: think`, or a template that reads "
            "`reasoning_content`."
        )


def how_to_keep_reasoning(template: ChatTemplate) -> str:
    for option in template.options():
        if option in _KEEPS_REASONING and option not in template.variables:
            return f"To keep it, set `template_options: {{{option}: {_KEEPS_REASONING[option]}}}`."
    return "To keep it, use `chat_template: think`, or a template that prints every turn's."
