"""Render a template's loops over `tools` once for each list of tools.

A dataset repeats a few long lists on all of its rows, and these loops are most of the work.
"""

from collections.abc import Callable, Sequence

from jinja2 import nodes
from jinja2.visitor import NodeTransformer

# What differs between rows or calls although no template assigns it.
_UNSTEADY = {"messages", "tools", "loop", "caller", "varargs", "kwargs", "self", "lipsum"}


def wrap_steady_loops(
    tree: nodes.Template, wrap: Callable[[nodes.For], nodes.Node]
) -> nodes.Template:
    """Replace each loop whose output depends on nothing but the value of `tools`."""
    # A block sees other variables than its place suggests, and escaping may vary with the row.
    if may_change_dicts(tree) or any(tree.find_all((nodes.Block, nodes.EvalContextModifier))):
        return tree

    class Wrapper(NodeTransformer):
        def visit_For(self, loop: nodes.For) -> nodes.Node:
            is_over_tools = loop.iter == nodes.Name("tools", "load") and not loop.recursive
            # A `break` under its `else` would be that of a loop around it.
            if is_over_tools and not loop.else_ and _is_steady(loop, tree, {"tools"}):
                return wrap(loop)
            return self.generic_visit(loop)

    return Wrapper().visit(tree)  # type: ignore[no-any-return]


def may_change_dicts(tree: nodes.Template) -> bool:
    """In `{% set a.b %}...{% endset %}`, Jinja does not check that `a` is a namespace."""
    return any(isinstance(node.target, nodes.NSRef) for node in tree.find_all(nodes.AssignBlock))


def _is_steady(node: nodes.For | nodes.Macro, tree: nodes.Template, known: set[str]) -> bool:
    # A namespace is written to, or a generation block is marked, beside the output.
    if node.find(nodes.NSRef) or node.find(nodes.ExtensionAttribute):
        return False
    assigned = {name.name for name in tree.find_all(nodes.Name) if name.ctx != "load"}
    macros = list(tree.find_all(nodes.Macro))
    for name in _free_names(node, set()) - known:
        definitions = [macro for macro in macros if macro.name == name]
        if name in assigned or name in _UNSTEADY or len(definitions) > 1:
            return False
        if definitions and definitions[0] not in tree.body:  # it may be defined for some rows only
            return False
        # A macro sees the `tools` of where it is defined, which may be another.
        if definitions and not _is_steady(definitions[0], tree, known - {"tools"} | {name}):
            return False
    return True


def _free_names(node: nodes.Node, bound: set[str]) -> set[str]:
    """The names that it may read from outside. It adds those that it surely sets to `bound`."""
    match node:
        case nodes.Name(name=name, ctx="load"):
            return {name} - bound
        case nodes.Assign(target=target, node=value):
            free = _free_names(value, bound)
            bound |= _names_in(target)
            return free
        case nodes.For(target=target, iter=items, test=test, body=body, else_=otherwise):
            inner = bound | _names_in(target)
            return (
                _free_names(items, bound)
                | _free_in([test] if test else [], inner)
                | _free_in(body, inner | {"loop"})
                | _free_in(otherwise, bound)
            )
        case nodes.Macro(args=arguments, defaults=defaults, body=body):
            return _free_in(defaults, bound) | _free_in(body, bound | {a.name for a in arguments})
        case nodes.If(test=test, body=body, elif_=others, else_=otherwise):
            branches: list[Sequence[nodes.Node]] = [[test, *body], others, otherwise]
            return {name for branch in branches for name in _free_in(branch, bound)}
    return {name for child in node.iter_child_nodes() for name in _free_names(child, set(bound))}


def _free_in(block: Sequence[nodes.Node], bound: set[str]) -> set[str]:
    inner = set(bound)
    return {name for node in block for name in _free_names(node, inner)}


def _names_in(target: nodes.Node) -> set[str]:
    return {
        node.name for node in (target, *target.find_all(nodes.Name)) if isinstance(node, nodes.Name)
    }
