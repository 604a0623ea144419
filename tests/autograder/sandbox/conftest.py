import pytest

from polytutor_autograder.sandbox import Runner, isolation_problem
from tests.autograder.sandbox.helper import LIMITS
from tests.conftest import unavailable


@pytest.fixture(scope="session")
def isolation():
    if problem := isolation_problem():
        unavailable(problem)


@pytest.fixture(scope="session")
def runner(isolation):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("COURSE_TOKEN", "the instructor's secret")
        runner = Runner(LIMITS)
    with runner:
        yield runner
