import pytest

from tests.action.runner import CONFIG, Runner


@pytest.fixture
def runner(github, repo, tmp_path):
    repo.set_config(CONFIG)
    return Runner(github, repo, tmp_path)
