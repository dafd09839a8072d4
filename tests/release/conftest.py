"""These tests drive each release and the working tree, `HEAD`, from outside, so they hold however the code moves."""

import pytest

from tests.release.releases import RELEASES, MissingCommit, install


@pytest.fixture(scope="module", params=RELEASES)
def release(request, pytestconfig):
    try:
        return install(request.param, pytestconfig.cache.mkdir("releases"))
    except MissingCommit as error:
        message = str(error)
    pytest.fail(message, pytrace=False)
