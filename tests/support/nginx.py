"""A real nginx, with all its files in a test's folder."""

import os
from contextlib import contextmanager

from app.local.process import Command, Process
from tests.support.tools import NGINX, installed


def nginx_command(folder, configuration):
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    paths = "".join(f"{kind}_temp_path {folder}/{kind};" for kind in kinds)
    (folder / "nginx.conf").write_text(configuration.replace("http {", "http {" + paths))
    # Root's workers would run as a user who cannot enter the folder.
    options = f"daemon off; pid {folder}/nginx.pid;" + ("user root;" if os.geteuid() == 0 else "")
    return [installed(NGINX) / "nginx", "-p", folder, "-c", folder / "nginx.conf", "-e", "stderr", "-g", options]


@contextmanager
def nginx(home, configuration):
    process = Process("nginx", home, Command(nginx_command(home.path, configuration), os.environ))
    process.start()
    try:
        yield process
    finally:
        process.kill()
