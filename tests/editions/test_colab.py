import pytest

from polytutor.editions.colab import checked_address
from polytutor.errors import InputError

REPOSITORY = "https://github.com/maths/polytutor"


@pytest.mark.parametrize("ending", ["", "/", ".git", " "])
def test_a_repositorys_page_stands_for_its_zip(ending):
    assert checked_address(REPOSITORY + ending) == f"{REPOSITORY}/archive/HEAD.zip"


@pytest.mark.parametrize(
    "address", ["polytutor", "dist/polytutor.whl", "https://drive.example/view?id=1", "-r x.zip"]
)
def test_what_colab_could_not_fetch_is_refused(address):
    with pytest.raises(InputError, match="public https link"):
        checked_address(address)
