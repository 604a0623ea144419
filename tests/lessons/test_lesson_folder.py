"""Reading lesson.md."""

import pytest

from polytutor.errors import InputError
from polytutor.lessons import load_folder

AFTERWORD = "It is 4.\n\n```python\n2 + 2\n```"


def load(folder, body):
    (folder / "lesson.md").write_text(f"# Sums\n\n{body}\n", encoding="utf-8")
    return load_folder(folder)


def test_an_afterword_is_kept_out_of_the_lessons_cells(tmp_path):
    lesson = load(
        tmp_path,
        f"<!-- exercise: add -->\n\n<!-- afterword -->\n{AFTERWORD}\n<!-- end -->\n\n"
        "Go on.\n\n<!-- exercise: double, spoils add -->",
    )
    assert [block.text for block in lesson.blocks] == ["# Sums", "add", "Go on.", "double"]
    assert (lesson.afterword("add"), lesson.afterword("double")) == (AFTERWORD, "")
    assert (lesson.spoils("add"), lesson.spoils("double")) == ("", "add")


@pytest.mark.parametrize(
    "body",
    [
        "<!-- exercise: add -->\n<!-- afterword -->\nIt is 4.",
        "<!-- exercise: add -->\nProse.\n<!-- afterword -->\nIt is 4.\n<!-- end -->",
        "<!-- exercise: add -->\n<!-- afterword -->\nIt is 4.\n"
        "<!-- exercise: double -->\n<!-- afterword -->\nIt is 8.\n<!-- end -->",
    ],
)
def test_a_misplaced_afterword_is_refused_rather_than_shown(tmp_path, body):
    with pytest.raises(InputError, match="straight after an exercise"):
        load(tmp_path, body)
