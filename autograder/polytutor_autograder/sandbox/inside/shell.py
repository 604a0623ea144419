"""Runs a cell as Jupyter would, through a much shorter path than IPython's own.

It is a real IPython shell, so that `display`, widgets and `get_ipython()` work. But cells never
pass through its transformers or hooks, which therefore change nothing.
"""

import ast
import builtins
import contextlib
import getpass
import linecache
import math
import re
import sys
import traceback
from collections.abc import Mapping
from typing import Any, Self

from IPython.core.displaypub import DisplayPublisher
from IPython.core.formatters import DisplayFormatter
from IPython.core.inputtransformer2 import TransformerManager
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.text import SList
from matplotlib._pylab_helpers import Gcf
from matplotlib.figure import Figure
from traitlets.config import Config

from polytutor.plots.style import alt_text

from .outputs import CELL_PREFIX, Outputs, describe

# Magics that only measure or wrap code: the code is run, once.
_WRAPPERS = {"time", "timeit", "prun", "capture"}
_WRAPPER_OPTIONS = re.compile(r"^(\s*(-[nrp]\s*\d+|-[qotc]\b|--no-raise-error))*\s*")
# Magics that only set how things look in a live notebook.
_IGNORED = {"matplotlib", "config", "load_ext", "reload_ext", "autoreload", "xmode", "pdb"}
_IGNORED.add("colors")  # Before 9.17, IPython runs this one itself as it starts.
_HELP = {"pinfo", "pinfo2", "psearch"}
_LEFT_TO_IPYTHON = {"writefile", "html", "markdown", "latex", "precision", "who", "whos", "pwd"}
# Jupyter takes these for magics even without their percent sign.
_BARE_MAGIC = re.compile(r"^(?=(pip|conda) +\w)", re.MULTILINE)
_MAX_INPUTS = 100
_translate = TransformerManager().transform_cell


class _Nothing(str):
    """What `input()` gives: an empty string that `int` and `float` take, so the cell goes on."""

    def __int__(self) -> int:
        return 0

    def __float__(self) -> float:
        return math.nan


class _Publisher(DisplayPublisher):
    def publish(self, data: Mapping[str, Any], *_: Any, **__: Any) -> None:
        Shell.instance().outputs.display("display_data", data)

    def clear_output(self, wait: bool = False) -> None:
        """What was shown is kept."""


class Shell(InteractiveShell):
    outputs: Outputs
    display_formatter: DisplayFormatter
    cells_run = 0
    _inputs = 0

    @classmethod
    def start(cls) -> Self:
        config = Config({"HistoryManager": {"enabled": False}})
        shell = cls.instance(config=config, display_pub_class=_Publisher)
        to_png = shell.display_formatter.formatters["image/png"]
        to_png.for_type(Figure, lambda figure: shell.outputs.draw(figure))
        shell.user_ns.update(exit=sys.exit, quit=sys.exit)
        vars(builtins).update(input=shell._input, get_ipython=shell.get_ipython)
        vars(getpass).update(getpass=shell._input)
        sys.breakpointhook = lambda *_, **__: None
        sys.displayhook = shell._show_result
        return shell

    def run_source(self, source: str, forgiving: bool) -> None:
        """Run a cell, and show its last expression and then its figures."""
        self.cells_run += 1
        self._inputs = 0
        result, name = None, f"{CELL_PREFIX}{self.cells_run}>"
        try:
            result = self._evaluate(source, name)
            self._show_result(result)
        except ImportError as error:
            if forgiving:
                self._run_below(error, name)
            raise
        finally:
            self.show_figures(already_shown=result)

    def _run_below(self, error: ImportError, name: str) -> None:
        """Try each statement below a failed import, since it ran where the library is installed."""
        frames = traceback.walk_tb(error.__traceback__)
        failed = next((line for frame, line in frames if frame.f_code.co_filename == name), None)
        for statement in ast.parse("".join(linecache.getlines(name))).body:
            if failed and statement.lineno > failed:
                with contextlib.suppress(Exception):
                    exec(compile(ast.Module([statement], []), name, "exec"), self.user_ns)

    def _evaluate(self, source: str, name: str) -> Any:
        try:
            tree = ast.parse(source, name)
        except SyntaxError:
            source = _translate(_BARE_MAGIC.sub("%", source))
            tree = ast.parse(source, name)
        lines = source.splitlines(keepends=True)
        linecache.cache[name] = (len(source), None, lines, name)
        last = tree.body[-1] if tree.body else None
        if not isinstance(last, ast.Expr) or _ends_in_semicolon(last, source):
            exec(compile(tree, name, "exec"), self.user_ns)
            return None
        tree.body.pop()
        expression = compile(ast.Expression(last.value), name, "eval")
        if tree.body:
            exec(compile(tree, name, "exec"), self.user_ns)
        return eval(expression, self.user_ns)

    def _show_result(self, result: Any) -> None:
        if result is None:
            return
        self.user_ns["_"] = result
        if isinstance(result, Figure):
            self._show_figure(result)
        elif self.outputs.wants_text():
            self.outputs.display("execute_result", self.display_formatter.format(result)[0])

    def show_figures(self, already_shown: Any = None) -> None:
        """Show the open figures, and close them."""
        for manager in Gcf.get_all_fig_managers():
            figure = manager.canvas.figure
            if figure.axes and figure is not already_shown:
                self._show_figure(figure)
            Gcf.destroy(manager)

    def _show_figure(self, figure: Figure) -> None:
        try:
            png = self.outputs.draw(figure)
        except Exception:
            self.showtraceback()
            return
        if png:
            text = alt_text(figure) or repr(figure)
            self.outputs.display("display_data", {"image/png": png, "text/plain": text})

    def _input(self, prompt: object = "", *_: Any, **__: Any) -> str:
        self.outputs.note("input")
        self._inputs += 1
        if self._inputs > _MAX_INPUTS:
            # A loop that asks until it likes the answer would never end.
            raise EOFError("nobody types during grading")
        return _Nothing()

    def showtraceback(self, exc_tuple: Any = None, *_: Any, **__: Any) -> None:
        """Report an error that did not end the cell, as in a repr or a widget's callback."""
        if error := (exc_tuple or sys.exc_info())[1]:
            self.outputs.print("stderr", describe(error)[2] + "\n")

    def system(self, cmd: str) -> None:
        self.outputs.note("shell")

    def getoutput(self, cmd: str, split: bool = True, depth: int = 0) -> SList:
        self.outputs.note("shell")
        return SList()

    def run_line_magic(self, magic_name: str, line: str, _stack_depth: int = 1) -> Any:
        if magic_name in _WRAPPERS:
            return self._evaluate(_WRAPPER_OPTIONS.sub("", line), self._inner_name())
        if magic_name in _LEFT_TO_IPYTHON:
            return super().run_line_magic(magic_name, line, _stack_depth + 1)
        if magic_name not in _IGNORED:
            self.outputs.note("help" if magic_name in _HELP else f"%{_short(magic_name)}")
        return None

    def run_cell_magic(self, magic_name: str, line: str, cell: str) -> Any:
        if magic_name in _WRAPPERS:
            return self._evaluate(cell, self._inner_name())
        if magic_name in _LEFT_TO_IPYTHON:
            return super().run_cell_magic(magic_name, line, cell)
        self.outputs.note(f"%%{_short(magic_name)}")
        return None

    def _inner_name(self) -> str:
        return f"{CELL_PREFIX}{self.cells_run}, inside the magic>"

    def enable_gui(self, gui: str | None = None) -> None:
        """There is no screen."""


def _ends_in_semicolon(last: ast.Expr, source: str) -> bool:
    if ";" not in source:
        return False
    line = source.encode("utf-8", "replace").splitlines()[(last.end_lineno or 1) - 1]
    return line[last.end_col_offset :].lstrip().startswith(b";")


def _short(magic_name: str) -> str:
    return re.sub(r"\W", "", magic_name, flags=re.ASCII)[:30] or "magic"
