from io import BytesIO

import pytest

from core.errors import Invalid, TooLarge
from media import intake


@pytest.fixture
def clean(tmp_path):
    return lambda data: intake.clean(BytesIO(data), tmp_path)


@pytest.fixture
def refusal(clean):
    def refusal(data):
        with pytest.raises((Invalid, TooLarge)) as caught:
            clean(data)
        return caught.value

    return refusal
