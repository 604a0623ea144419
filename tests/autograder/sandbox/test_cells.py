"""Honest cells behave as they do in Jupyter."""

import base64
import io

import nbformat
import pytest
from PIL import Image

from polytutor_autograder.sandbox import Limits, Step
from tests.autograder.sandbox.helper import error, printed, run, shown

PYPLOT = "import matplotlib.pyplot as plt\n"


def images(result):
    encoded = [each.get("data", {}).get("image/png") for each in result.outputs]
    return [Image.open(io.BytesIO(base64.b64decode(each))) for each in encoded if each]


def test_every_step_gets_a_result(runner):
    assert runner.run([]) == []
    assert [each.outputs for each in run(runner, "", "# a comment", "x = 1")] == [[], [], []]


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("x = 2\nx + 1", "3"),
        ("    x = 2\n    x + 1", "3"),
        (">>> 1 + 2", "3"),
        ("'é;'  # ;", "'é;'"),
        ("__name__", "'__main__'"),
        ("%%time\nx = 2\nx + 1", "3"),
        ("%time x = 3\nx", "3"),
        ("x = %time 1 + 2\nx", "3"),
        ("%timeit -n 10 -r 2 x = 3\nx", "3"),
        ("%matplotlib inline\n%config InlineBackend.figure_format = 'svg'\n3", "3"),
        ("%%writefile mine.py\nx = 3", None),
        ("1 + 2;", None),
        ("'é';  # quiet", None),
        ("import pickle\nclass A: x = 3\npickle.loads(pickle.dumps(A())).x", "3"),
        ("import inspect\ndef f(): pass\ninspect.getsource(f)", "'def f(): pass\\n'"),
        ("import concurrent.futures as f\nsum(f.ThreadPoolExecutor(4).map(abs, [-1, -2]))", "3"),
        (
            "import pandas\npandas.Timestamp('2026-07-01', tz='Europe/Paris').tz_convert(0).hour",
            "22",
        ),
        ("import sqlite3\nsqlite3.connect(':memory:').execute('select 3').fetchone()", "(3,)"),
        ("import tempfile\ntempfile.TemporaryFile().write(b'abc')", "3"),
        ("import sympy\nsympy.init_printing()\nprint(sympy.S(3))", None),
        ("breakpoint()\n3", "3"),
        ("import os; os.mkdir('d'); open('f', 'w'); os.renames('d', 'e'); os.listdir('e')", "[]"),
        ("'numpy' in open('/proc/self/maps').read()", "True"),
    ],
)
def test_last_expression(runner, source, text):
    (result,) = run(runner, source)
    assert (error(result), result.stopped, result.notes) == (None, None, ())
    values = [each["data"]["text/plain"] for each in result.outputs if "execution_count" in each]
    assert values == ([text] if text else [])


def test_outputs_come_in_order_and_make_a_valid_notebook(runner):
    source = """
import sys, warnings, sympy, pandas
from IPython.display import Markdown
print("a", 1); print("b")
warnings.warn("careful")
display(Markdown("**hi**"), sympy.Symbol("x") ** 2, pandas.DataFrame({"a": [1]}))
class Bundle:
    def _repr_mimebundle_(self, **_):
        return {"text/html": "<b>x</b>", "application/javascript": "alert(1)"}
Bundle()
"""
    (result,) = run(runner, source)
    out, warning, markdown, formula, table, bundle = result.outputs
    assert out["text"] == "a 1\nb\n"
    assert warning["name"] == "stderr" and "careful" in warning["text"]
    assert markdown["data"]["text/markdown"] == "**hi**"
    assert "x^{2}" in formula["data"]["text/latex"]
    assert "<table" in table["data"]["text/html"]
    assert set(bundle["data"]) == {"text/plain", "text/html"}
    cell = nbformat.v4.new_code_cell(source, outputs=nbformat.from_dict(result.outputs))
    nbformat.validate(nbformat.v4.new_notebook(cells=[cell]))


def test_a_traceback_shows_the_students_lines_only(runner):
    cells = "import json\ndef f():\n    return json.loads('')", "x = 1\nf()", "x"
    _, failed, later = run(runner, *cells)
    assert failed.stopped is None
    assert failed.outputs[0]["traceback"] == [
        "Cell 2, line 2: f()",
        "Cell 1, line 3: return json.loads('')",
        "JSONDecodeError: Expecting value: line 1 column 1 (char 0)",
    ]
    assert shown(later) == "1"


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("def f(:", "SyntaxError"),
        ("x = 2\nreturn", "SyntaxError"),
        ("(" * 500, "SyntaxError"),
        ("x = '\ud800'", "UnicodeEncodeError"),
        ("def f(): f()\nf()", "RecursionError"),
        ("while input() != 'yes': pass", "EOFError"),
        ("raise KeyboardInterrupt", "KeyboardInterrupt"),
        ("raise ValueError('\\x01' * 10**7)", "ValueError"),
        ("class E(Exception):\n    __str__ = None\nraise E", "E"),
    ],
)
def test_an_error_costs_only_its_cell(runner, source, name):
    _, failed, later = run(runner, "x = 1", source, "x")
    assert (error(failed), failed.stopped, shown(later)) == (name, None, "1")


@pytest.mark.parametrize(
    ("line", "word"),
    [
        ("%pip install numpy", "%pip"),
        ("pip install numpy", "%pip"),
        ("!ls", "shell"),
        ("files = !ls", "shell"),
        ("if True:\n    !pip install numpy", "shell"),
        ("len?", "help"),
        ("name = input('Name: ').strip()", "input()"),
        ("n, x = int(input()), float(input())", "input()"),
        ("%reset -f", "%reset"),
    ],
)
def test_what_is_skipped_is_noted_and_the_cell_goes_on(runner, line, word):
    (result,) = run(runner, f"x = 1\n{line}\n'went on'")
    (note,) = result.notes
    assert word in note
    assert shown(result) == "'went on'"


def test_figures_are_shown_once_and_their_axes_survive(runner):
    two = PYPLOT + "ax = plt.gca(); ax.plot([1, 2], [3, 4]); plt.show(); plt.plot([1]);"
    cells = two, "ax.lines[0].get_ydata().tolist()", "fig, ax = plt.subplots(figsize=(90, 9))\nfig"
    first, data, last = run(runner, *cells)
    assert [image.size for image in images(first)] == [(512, 384)] * 2
    assert len(images(first)[0].getcolors(10**5)) > 2
    assert (shown(data), images(data)) == ("[3, 4]", [])
    assert [image.size for image in images(last)] == [(1200, 120)]


def test_a_figure_that_cannot_be_drawn_costs_nothing(runner):
    (result,) = run(runner, PYPLOT + "plt.title(r'$\\nonsense$');")
    assert error(result) is None
    assert "nonsense" in printed(result, "stderr")


def test_figures_are_capped(runner):
    one = PYPLOT + "plt.figure(figsize=(1, 1)).add_axes((0, 0, 1, 1)).axis('off');"
    results = run(runner, *[one] * 32)
    assert [len(images(each)) for each in results] == [1] * 30 + [0] * 2
    assert "too many figures" in results[-1].notes[0]


def test_widgets_are_harmless(runner):
    (result,) = run(runner, "import ipywidgets\nipywidgets.interact(lambda x: print(x), x=3);")
    assert (error(result), printed(result)) == (None, "3\n")


@pytest.mark.parametrize(
    "trick",
    [
        "get_ipython().input_transformers_post.append(lambda lines: [])",
        "get_ipython().input_transformers_cleanup.append(lambda lines: [])",
        "import sys; sys.displayhook = lambda value: None",
        "import json; json.dumps = json.loads = None",
        "print = len = compile = exec = eval = None",
        "import sys; sys.stdout.close()",
    ],
)
def test_tricks_do_not_change_later_cells(runner, trick):
    assert shown(run(runner, trick, "%matplotlib inline\n1 + 2")[1]) == "3"


def test_data_files_and_own_modules_are_found_but_shadow_nothing(runner):
    files = {"data/a.csv": b"x\n7\n", "mine.py": b"y = 1", "numpy.py": b"1/0", "wave.py": b"1/0"}
    source = "import numpy, wave, pandas, mine\nint(pandas.read_csv('data/a.csv').x[0]) + mine.y"
    assert shown(run(runner, source, files=files)[0]) == "8"


@pytest.mark.parametrize("name", ["../out.txt", "/out.txt", "a/../../out.txt", ""])
def test_a_file_name_cannot_leave_the_scratch_folder(runner, name):
    with pytest.raises(ValueError, match="leaves the scratch folder"):
        runner.run([Step("1")], files={name: b""})


def test_results_repeat(runner):
    source = "import random, numpy\nrandom.random(), numpy.random.rand(), hash('a')"
    assert run(runner, source) == run(runner, source)


@pytest.mark.parametrize("value", [0, -1, "10", True, float("nan"), float("inf")])
def test_a_limit_is_a_positive_number(value):
    with pytest.raises(ValueError, match="cell_seconds"):
        Limits(cell_seconds=value)
