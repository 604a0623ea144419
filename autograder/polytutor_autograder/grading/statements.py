"""Which names each top-level statement of a cell binds and reads, found without running it."""

import ast
import re
import textwrap
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

# Parsing takes some hundred bytes of memory a character, so longer cells are only skimmed.
_LONGEST_PARSED = 200_000
_TIMED = re.compile(r"(?m)^([ \t]*)%time[ \t]+")
_MAGIC = re.compile(r"(?m)^([ \t]*)(?:%+[A-Za-z].*|!(?!=).*|\?.*|[\w.]+\?+)$")
_BINDING = re.compile(r"(?m)^[ \t]*(?:def[ \t]+(\w+)|(\w+)[ \t]*=(?!=))")
_NOT_YET = re.compile(r"(?i)\W*(?:to ?do|tbd|idk|fixme|n/a)\b.*|[?. ]+")
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_SCOPES = (*_DEFINITIONS, *_COMPREHENSIONS, ast.Lambda)


@dataclass(frozen=True)
class Statement:
    """One statement, or several that share a line, with the comments above."""

    text: str
    binds: frozenset[str] = frozenset()
    """Global names; `*` stands for those of a star import."""
    reads: frozenset[str] = frozenset()
    needs: frozenset[str] = frozenset()
    """Those of `reads` that must have a value at once, and not only when a function is called."""
    blank: bool = False
    """Whether it is an untouched `name = ...` or a function that only does `return ...`."""
    placeholder: bool = False
    """Whether it gives a value that people write to mean "not yet", such as `None` or `0`."""
    valid: bool = True


@lru_cache(maxsize=4096)
def statements(source: str) -> tuple[Statement, ...]:
    r"""A cell's statements; code that does not parse is one statement, not `valid`.

    >>> [(*s.binds, *s.reads, s.blank) for s in statements("%pip install x\na = b\nc = ...")]
    [(False,), ('a', 'b', False), ('c', True)]
    """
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
        binds, needs, deferred = _names(group)
        blank, placeholder = all(map(_is_blank, group)), all(map(_is_placeholder, group))
        text = "\n".join(lines[start:end])
        found.append(Statement(text, binds, needs | deferred, needs, blank, placeholder))
        start = end
    return tuple(found)


def joined(kept: Iterable[Statement]) -> str:
    """The source of these statements."""
    return "\n".join(statement.text for statement in kept).strip("\n")


def bound_in(source: str) -> set[str]:
    """The names that a cell gives a value, other than by an untouched blank."""
    return {name for each in statements(source) if not each.blank for name in each.binds}


def read_in(source: str) -> set[str]:
    """The global names that a cell reads."""
    return {name for each in statements(source) for name in each.reads}


def is_python(source: str) -> bool:
    """Whether the text parses, IPython's magics allowed."""
    return all(each.valid for each in statements(source))


def persevering(source: str) -> str:
    r"""The code of a cell, made to go on to its next statement when one fails.

    >>> persevering("import nowhere\n%pip list")
    'try:\n    import nowhere\nexcept Exception:\n    pass\n%pip list'
    """
    guarded = []
    for each in statements(source):
        tree = _parse(each.text)
        body = tree and textwrap.indent(ast.unparse(tree), "    ")
        guarded.append(f"try:\n{body}\nexcept Exception:\n    pass" if body else each.text)
    return "\n".join(guarded)


def _parse(source: str) -> ast.Module | None:
    if len(source) > _LONGEST_PARSED:
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _names(nodes: Iterable[ast.AST]) -> tuple[frozenset[str], frozenset[str], frozenset[str]]:
    """The names that are bound, that are read at once, and that functions read when called."""
    binds, reads, deferred, waiting = set(), set[str](), set[str](), list(nodes)
    while waiting:
        node = waiting.pop()
        if isinstance(node, _DEFINITIONS):
            binds.add(node.name)
        if isinstance(node, _SCOPES):
            (reads if isinstance(node, _COMPREHENSIONS) else deferred).update(_free_names(node))
        elif isinstance(node, ast.Name):
            (reads if isinstance(node.ctx, ast.Load) else binds).add(node.id)
        elif isinstance(node, ast.alias):
            binds.add(node.asname or node.name.partition(".")[0])
        else:
            if isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
                reads.add(node.target.id)
            waiting += ast.iter_child_nodes(node)
    return frozenset(binds), frozenset(reads), frozenset(deferred)


def _free_names(scope: ast.AST) -> set[str]:
    own, read = set[str](), set[str]()
    for node in ast.walk(scope):
        if isinstance(node, ast.Name):
            (read if isinstance(node.ctx, ast.Load) else own).add(node.id)
        elif isinstance(node, ast.arg):
            own.add(node.arg)
    return read - own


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
