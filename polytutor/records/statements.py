"""Which names each top-level statement of a cell binds and reads, found without running it."""

import ast
import re
import textwrap
import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

CELLS_REMEMBERED = 1024
"""Enough for the longest notebook. What is known of each cell takes several kilobytes."""
LAST_OUTPUTS = frozenset({"_", "__", "___"})
"""The variables in which IPython keeps the values of the last three cells that ran."""

# Parsing takes some hundred bytes of memory a character, so longer cells are only skimmed.
_LONGEST_PARSED = 200_000
_TIMED = re.compile(r"(?m)^([ \t]*)%time[ \t]+")
_MAGIC = re.compile(r"(?m)^([ \t]*)(?:%+[A-Za-z].*|!(?!=).*|\?.*|[\w.]+\?+)$")
_BINDING = re.compile(r"(?m)^[ \t]*(?:def[ \t]+(\w+)|(\w+)[ \t]*=(?!=))")
_NOT_YET = re.compile(r"(?i)\W*(?:to ?do|tbd|idk|fixme|n/a)\b.*|[?. ]+")
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_SCOPES = (*_DEFINITIONS, *_COMPREHENSIONS, ast.Lambda)
_LEAVES = (ast.Name, *_SCOPES)
_NAMELESS = (ast.Constant, ast.expr_context, ast.operator, ast.unaryop)
_ASSIGNMENTS = (ast.Assign, ast.AnnAssign, ast.AugAssign, ast.NamedExpr)
_BRANCHING = (ast.If, ast.For, ast.While, ast.Try, ast.With, ast.Match)
# Methods that students call to see a value. Any other is taken to change it, to be safe.
_ONLY_LOOKING = {
    *("head", "tail", "describe", "info", "summary", "mean", "min", "max", "sum", "std"),
    *("diff", "expand", "subs"),
}


class Call(NamedTuple):
    """A call of a function by its name, with each variable passed, by position or by keyword."""

    function: str
    passed: tuple[tuple[int | str, str], ...]


class Function(NamedTuple):
    """What a `def` says of the changes that a call of it will make."""

    name: str
    parameters: tuple[str, ...]
    own: frozenset[str]
    """Its local variables, and any parameter that it gives a new value, such as a copy."""
    changes: frozenset[str]
    """The variables that it changes in place, or sets as globals."""
    calls: tuple[Call, ...]


@dataclass(frozen=True, slots=True)
class Statement:
    """One statement, or several that share a line, with the comments above."""

    text: str
    binds: frozenset[str] = frozenset()
    """Global names; `*` stands for those of a star import."""
    reads: frozenset[str] = frozenset()
    """Global names whose earlier values it may use."""
    needs: frozenset[str] = frozenset()
    """Those of `reads` that must have a value at once, and not only when a function is called."""
    changes: frozenset[str] = frozenset()
    """Names whose values it may change in place, as `a[0] = 1` and `a.append(1)` do."""
    imports: frozenset[str] = frozenset()
    """Those of `binds` that it imports."""
    sharing: tuple[frozenset[str], ...] = ()
    """Names that now reach one value, as after `plot = ax` or `fig, ax = plt.subplots()`."""
    calls: tuple[Call, ...] = ()
    functions: tuple[Function, ...] = ()
    branches: bool = False
    """Whether it may finish without binding all of `binds`, as a loop or an `if` may."""
    defines: bool = False
    """Whether it only imports, or defines a function, and so calls nothing."""
    blank: bool = False
    """Whether it is an untouched `name = ...` or a function that only does `return ...`."""
    placeholder: bool = False
    """Whether it gives a value that people write to mean "not yet", such as `None` or `0`."""
    valid: bool = True


@lru_cache(maxsize=CELLS_REMEMBERED)
def statements(source: str) -> tuple[Statement, ...]:
    r"""A cell's statements; code that does not parse is one statement, not `valid`.

    >>> [(*s.binds, *s.reads, s.blank) for s in statements("%pip install x\na = b\nc = ...")]
    [(False,), ('a', 'b', False), ('c', True)]
    """
    if is_indented(source):
        source = textwrap.dedent(source)  # as IPython does
    tree = _parse(source) or _parse(_MAGIC.sub(r"\1pass", _TIMED.sub(r"\1", source)))
    if tree is None:
        bound = frozenset(function or variable for function, variable in _BINDING.findall(source))
        return (Statement(source, bound, valid=False),)
    groups: list[list[ast.stmt]] = []
    for node in tree.body:
        if groups and node.lineno == groups[-1][-1].end_lineno:
            groups[-1].append(node)
        else:
            groups.append([node])
    lines, start, found = source.split("\n"), 0, []
    for group in groups:
        end = group[-1].end_lineno or start
        found.append(_statement("\n".join(lines[start:end]), group))
        start = end
    return tuple(found)


def joined(kept: Iterable[Statement]) -> str:
    """The source of these statements."""
    return "\n".join(statement.text for statement in kept).strip("\n")


@lru_cache(maxsize=CELLS_REMEMBERED)
def bound_in(source: str) -> frozenset[str]:
    """The names that a cell gives a value, other than by an untouched blank."""
    return frozenset(name for each in statements(source) if not each.blank for name in each.binds)


def read_in(source: str) -> set[str]:
    """The global names that a cell reads."""
    return {name for each in statements(source) for name in each.reads}


def words_in(source: str) -> set[str]:
    """All that might be a name, for code that does not parse."""
    return set(re.findall(r"\w+", source))


def is_python(source: str) -> bool:
    """Whether the text parses, IPython's magics allowed."""
    return all(each.valid for each in statements(source))


def is_indented(source: str) -> bool:
    """Whether a cell's first line starts with white space."""
    return source.lstrip("\n").startswith((" ", "\t"))


def _parse(source: str) -> ast.Module | None:
    if len(source) > _LONGEST_PARSED:
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _statement(text: str, nodes: list[ast.stmt]) -> Statement:
    binds, needs, deferred, changes, imports = (set[str]() for _ in range(5))
    for node in (outermost := [*_in_running_order(nodes)]):
        if isinstance(node, ast.Name):
            if not isinstance(node.ctx, ast.Load):
                binds.add(node.id)
            elif node.id not in binds:
                needs.add(node.id)
        elif isinstance(node, ast.alias):
            imports.add(name := node.asname or node.name.partition(".")[0])
            binds.add(name)
        elif isinstance(node, _SCOPES):
            at_once = isinstance(node, _COMPREHENSIONS)
            (needs if at_once else deferred).update(_free_names(node) - binds)
            if isinstance(node, _DEFINITIONS):
                binds.add(node.name)
        elif isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
            changes.add(node.target.id)
        elif changed := _changed_in_place(node):
            changes.add(changed)
    return Statement(
        text,
        binds=frozenset(binds),
        reads=frozenset(needs | deferred),
        needs=frozenset(needs),
        changes=frozenset(changes),
        imports=frozenset(imports),
        sharing=tuple(names for names in map(_sharing, nodes) if len(names) > 1),
        calls=tuple(_calls(outermost)),
        functions=tuple(_function(n) for n in outermost if isinstance(n, ast.FunctionDef)),
        branches=any(isinstance(node, _BRANCHING) for node in nodes),
        defines=all(map(_is_definition, nodes)),
        blank=all(map(_is_blank, nodes)),
        placeholder=all(map(_is_placeholder, nodes)),
    )


def _in_running_order(nodes: list[ast.stmt]) -> Iterator[ast.AST]:
    """The nodes outside any inner scope, with each value before the name that is given it."""
    waiting: list[ast.AST] = [*reversed(nodes)]
    while waiting:
        node = waiting.pop()
        if isinstance(node, ast.BinOp):  # the commonest by far, and it only holds its operands
            waiting += node.right, node.left
        elif not isinstance(node, _NAMELESS):
            yield node
            if not isinstance(node, _LEAVES):
                waiting += reversed(_children(node))


def _children(node: ast.AST) -> list[ast.AST]:
    children = [*ast.iter_child_nodes(node)]
    if isinstance(node, _ASSIGNMENTS) and node.value:
        children.insert(0, children.pop(children.index(node.value)))
    if isinstance(node, ast.For):
        children.insert(0, children.pop(children.index(node.iter)))
    if isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
        children.insert(0, ast.Name(node.target.id, ast.Load()))
    return children


def _changed_in_place(node: ast.AST) -> str | None:
    """The variable whose item or attribute is set, or whose method is called for its effect."""
    match node:
        case ast.Subscript(ctx=ast.Store() | ast.Del()) | ast.Attribute(ctx=ast.Store()):
            owner = node.value
        case ast.Expr(ast.Call(ast.Attribute(owner, method))) if method not in _ONLY_LOOKING:
            pass
        case _:
            return None
    while isinstance(owner, ast.Subscript | ast.Attribute):
        owner = owner.value
    return owner.id if isinstance(owner, ast.Name) else None


def _sharing(node: ast.stmt) -> frozenset[str]:
    places: Sequence[ast.AST]
    match node:
        case ast.Assign(targets, ast.Name() as value):
            places = [*targets, value]
        case ast.Assign(targets, ast.Call(ast.Attribute(attr="subplots"))):
            places = [place for target in targets for place in ast.walk(target)]
        case ast.Assign(targets):
            places = targets
        case _:
            places = []
    return frozenset(place.id for place in places if isinstance(place, ast.Name))


def _calls(nodes: Iterable[ast.AST]) -> Iterator[Call]:
    for node in nodes:
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
            given: list[tuple[int | str, ast.expr]] = [*enumerate(node.args)]
            given += [(each.arg, each.value) for each in node.keywords if each.arg]
            passed = ((key, value.id) for key, value in given if isinstance(value, ast.Name))
            yield Call(node.func.id, tuple(passed))


def _function(definition: ast.FunctionDef) -> Function:
    nodes, arguments = [*ast.walk(definition)], definition.args
    parameters = (*arguments.posonlyargs, *arguments.args, *arguments.kwonlyargs)
    stored = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    shared = {name for node in nodes if isinstance(node, ast.Global) for name in node.names}
    return Function(
        definition.name,
        parameters=tuple(each.arg for each in parameters),
        own=frozenset(stored - shared),
        changes=frozenset(filter(None, map(_changed_in_place, nodes))) | stored & shared,
        calls=tuple(_calls(nodes)),
    )


def _free_names(scope: ast.AST) -> set[str]:
    """The global names that a function, class or comprehension uses."""
    own, read, shared = set[str](), set[str](), set[str]()
    for node in ast.walk(scope):
        if isinstance(node, ast.Name):
            (read if isinstance(node.ctx, ast.Load) else own).add(node.id)
        elif isinstance(node, ast.arg):
            own.add(node.arg)
        elif isinstance(node, ast.Global):
            shared.update(node.names)
        elif isinstance(node, ast.arguments):
            # In `lambda x, m=m: m * x` the second `m` is the global one.
            defaults = (n for d in node.defaults for n in ast.walk(d) if isinstance(n, ast.Name))
            shared.update(name.id for name in defaults)
        elif isinstance(node, _COMPREHENSIONS) and node is scope:
            # And so it is in `[x**2 for x in x]`.
            first = ast.walk(node.generators[0].iter)
            shared.update(name.id for name in first if isinstance(name, ast.Name))
    return read - own | shared


def _is_definition(node: ast.stmt) -> bool:
    match node:
        case ast.FunctionDef(decorator_list=[]) | ast.Assign(value=ast.Lambda()):
            return True
    return isinstance(node, ast.Import | ast.ImportFrom)


def _is_blank(node: ast.stmt) -> bool:
    match node:
        case ast.Assign(value=value) | ast.FunctionDef(body=[ast.Return(value=value)]):
            return isinstance(value, ast.Constant) and value.value is ...
    return False


def _is_placeholder(node: ast.AST | None) -> bool:
    match node:
        case None | ast.Pass() | ast.Raise() | ast.Attribute(attr="nan"):
            return True
        case ast.Constant(value=value):
            return value is ... or not value or bool(_NOT_YET.fullmatch(str(value)))
        case ast.Assign(value=inner) | ast.Return(value=inner) | ast.Expr(value=inner):
            return _is_placeholder(inner)
        case ast.List(elts=nodes) | ast.Tuple(elts=nodes) | ast.FunctionDef(body=nodes):
            return all(map(_is_placeholder, nodes))
    return False
