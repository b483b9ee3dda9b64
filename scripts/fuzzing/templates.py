"""Chat templates made from bytes, rendered with and without the sandbox's shortcuts."""

import re
from unittest.mock import patch

from jinja2 import TemplateSyntaxError
from support import rows

from curate.errors import CurateError
from curate.sources.reading import Reading
from curate.tokens import sandbox
from curate.tokens.template import ChatTemplate, Renderer, RenderError

VALUES = (
    "t|a|a|tools|messages[0].content|messages|length > 2|loop.index|m()|m(a)|m|ns.n|t.function|"
    "caller()|c.next()|j()|t.x|tools[0].x|range(2)|list|'<'|self.b()"
)
VALUES = re.split(r"\|(?!length|list)", VALUES)
STATEMENTS = [
    *("{{ $ }}", "{{ $ }}", "{{ $ is defined }}", "@@", "@@", "{% set ? = $ %}"),
    *["{% for t in tools %}@{% endfor %}"] * 4,
    "{% for t in tools if $ %}@{% else %}@{% endfor %}",
    "{% for ? in messages %}@{% endfor %}",
    *("{% if $ %}@{% endif %}", "{% if $ %}@{% elif $ %}@{% else %}@{% endif %}"),
    *("{% macro m(?=$) %}@{% endmacro %}", "{% macro range(?=1) %}@{% endmacro %}"),
    *("{% call m() %}@{% endcall %}", "{% with ? = $ %}@{% endwith %}"),
    *("{% set ? %}@{% endset %}", "{% set ns = namespace(n=$) %}", "{% set ns.n = $ %}"),
    *("{% set c = cycler(1, 2, 3) %}{% set j = joiner() %}", "{% set t.x %}@{% endset %}"),
    *("{% break %}", "{% continue %}", "{% generation %}@{% endgeneration %}"),
    *("{% filter upper %}@{% endfilter %}", "{% autoescape $ %}@{% endautoescape %}"),
    *("{% block b %}@{% endblock %}", "{% block b scoped %}@{% endblock %}"),
]
CHOICES = {"@": STATEMENTS, "$": VALUES, "?": ["a", "t", "tools", "m"]}


def template_of(data):
    """Each byte chooses what fills the first gap."""
    text = "@@"
    for byte in data[:40]:
        text = re.sub(r"[@$?]", lambda m, n=byte: (c := CHOICES[m[0]])[n % len(c)], text, count=1)
    return text.translate(str.maketrans("@$?", "-1a"))


def check_template(data):
    template = ChatTemplate("own", {"default": template_of(data)}, {}, None)
    chats = [
        Reading().of_row(rows.row(*[rows.user(f"<{n}")] * n, tools=[rows.LOOK_UP] * 2)).conversation
        for n in (3, 1, 4)
    ]

    def rendered(renderer, conversation):
        try:
            text, spans = renderer.render(conversation)
        except RenderError:
            return None
        return None if " at 0x" in text.lower() else (text, spans)

    try:
        with patch.object(sandbox, "wrap_steady_loops", lambda tree, wrap: tree):
            plain = Renderer(template)
        plain._tools = plain._tools.__wrapped__  # so that rows share nothing
        expected = [rendered(plain, chat) for chat in chats]
    except (CurateError, SyntaxError, TemplateSyntaxError):
        return
    renderer = Renderer(template)
    assert [rendered(renderer, chat) for chat in chats] == expected, "the shortcut differs"
