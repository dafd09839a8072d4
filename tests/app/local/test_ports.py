import socket

import pytest

from app.local.ports import require_free
from core.errors import SetupError


def test_a_taken_port_is_refused_with_the_setting_to_change():
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(SetupError, match=r"is taken.*WRENFEED_PORT"):
        require_free(*taken.getsockname())
