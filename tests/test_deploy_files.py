"""No container is run. These check what can be checked without an engine."""

import json
import subprocess
from pathlib import Path

from core.settings import Settings
from tests.support.nginx import nginx_command
from tests.support.tools import COMPOSE, installed

ROOT = Path(__file__).parents[1]


def test_the_compose_file_is_valid_and_its_settings_are_wrenfeeds(tmp_path, monkeypatch):
    passwords = dict.fromkeys(("NEO4J_PASSWORD", "VALKEY_PASSWORD", "ELASTIC_PASSWORD"), "made4thetest")
    command = [installed(COMPOSE) / "docker-compose", "--env-file", "/dev/null", "config", "--format", "json"]
    assert subprocess.run(command, cwd=ROOT, env={}, capture_output=True).returncode, "it must ask for the passwords"
    services = json.loads(subprocess.check_output(command, cwd=ROOT, env=passwords))["services"]

    assert [name for name, service in services.items() if "ports" in service] == ["proxy"]
    for name, value in services["api"]["environment"].items():
        assert name.removeprefix("WRENFEED_").lower() in Settings.model_fields
        monkeypatch.setenv(name, value)
    assert Settings().gateway_port == 8100


def test_nginx_accepts_the_configuration_for_compose(tmp_path):
    (tmp_path / "upstreams.conf").write_text((ROOT / "deploy/upstreams.conf").read_text())
    shipped = (ROOT / "deploy/nginx.conf").read_text().replace("listen 8080", f"listen unix:{tmp_path}/s")
    checked = subprocess.run([*nginx_command(tmp_path, shipped), "-t"], capture_output=True, text=True)
    assert checked.returncode == 0, checked.stderr
