"""The build's rules, put together again from its manifest."""

from curate.errors import CurateError
from curate.output.manifest import FILE_NAME
from curate.output.reading import Export
from curate.recipe.model import Rules
from curate.rules.routing import Router
from curate.rules.text_rules import text_rules
from curate.runtime.patterns import check_pattern
from curate.tokens.template import ChatTemplate
from curate.tokens.tokenizer_files import TokenizerFiles, read_tokenizer
from curate.verification.row_groups import Claims


def claims_of(export: Export, tokenizer: TokenizerFiles, template: ChatTemplate | None) -> Claims:
    manifest = export.manifest
    try:
        rules = Rules.model_validate(manifest.rules)
        routers = {
            s.name: Router(s.fields, list(map(check_pattern, s.router.values())))
            for s in manifest.screens
            if s.fields
        }
    except ValueError as error:
        raise CurateError(
            f"{export.folder / FILE_NAME} has a rule that this version cannot apply. Restore the "
            f"file, or upgrade curate.\n{error}"
        ) from error
    markers = template.turn_markers() if template else ()
    control_tokens = {*read_tokenizer(tokenizer).special_tokens, *markers}
    return Claims(
        tokenizer,
        template,
        text_rules(rules.forbidden_names, control_tokens),
        manifest.system_prompts,
        routers,
        rules.max_tokens,
        rules.require_reasoning,
    )
