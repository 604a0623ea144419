import io
import pickle

import matplotlib as mpl
import matplotlib.pyplot as plt
import nbformat
import pytest
from nbclient import NotebookClient
from nbconvert import HTMLExporter

import polytutor as pt
from polytutor.plots.style import alt_text

CELLS = {
    "setup": "%matplotlib inline\nimport matplotlib.pyplot as plt\nimport polytutor as pt",
    "plot": "pt.plots.curves({'line': lambda x: x}, (0, 1))",
    "own": "ax = plt.gca()\nax.plot([1, 2])\npt.plots.describe(ax, 'Costs \"rise\" <b>')",
    "again": "ax",
    "undescribed": "plt.plot([1, 2]);",
    "explorer": "pt.explore.chord_and_tangent()",
}


@pytest.fixture(scope="module")
def notebook():
    cells = [nbformat.v4.new_code_cell(source, id=name) for name, source in CELLS.items()]
    client = NotebookClient(nbformat.v4.new_notebook(cells=cells), store_widget_state=False)
    return client.execute()


def only_output(notebook, name):
    (output,) = notebook.cells[list(CELLS).index(name)].outputs
    return output.data


def test_a_plot_shows_once_with_alt_text_and_no_axes_line(notebook):
    data = only_output(notebook, "plot")
    assert 'alt="Plot of y against x, from 0 to 1. line: starts at 0' in data["text/html"]
    assert "image/png" in data


def test_alt_text_stays_text_and_a_figure_can_be_shown_again(notebook):
    for name in ("own", "again"):
        assert 'alt="Costs &quot;rise&quot; &lt;b&gt;"' in only_output(notebook, name)["text/html"]


def test_other_figures_are_left_alone(notebook):
    assert set(only_output(notebook, "undescribed")) == {"image/png", "text/plain"}


def test_an_explorer_has_a_still_beside_its_widget(notebook):
    still, widget = notebook.cells[list(CELLS).index("explorer")].outputs
    assert {"image/png", "text/html"} <= set(still.data)
    assert "application/vnd.jupyter.widget-view+json" in widget.data


def test_alt_text_reaches_an_exported_page(notebook):
    page, _ = HTMLExporter(template_name="basic").from_notebook_node(notebook)
    assert 'alt="Plot of y against x' in page
    assert 'alt="A chord and a tangent' in page


def test_plots_change_no_setting_and_dollars_are_not_maths():
    before = dict(mpl.rcParams)
    ax = pt.plots.curves({"$5 ^ to $_": abs}, (0, 1), ylabel="$^$")
    ax.figure.savefig(io.BytesIO())
    assert "$5 ^ to $_" in alt_text(pickle.loads(pickle.dumps(ax.figure)))
    assert dict(mpl.rcParams) == before
    plt.close("all")
