"""A real S3 server on loopback, installed like the stores."""

import json
import secrets
import subprocess
from contextlib import contextmanager

from app.local.home import Home
from app.local.install import install
from app.local.ports import LOOPBACK, free_ports
from app.local.process import Command
from app.local.programs import Program
from app.local.server import ENVIRONMENT, Server, answers_http

SEAWEEDFS = Program("SeaweedFS", "4.18", "WRENFEED_MEDIA_URL", ("seaweedfs 4.18.*",))
BUCKET = "wrenfeed"


class Seaweed(Server):
    def __init__(self, home, prefix):
        free = free_ports(reserved=0)
        parts = ("master", "volume", "filer", "s3")
        self._ports = {f"{part}.{kind}": next(free) for part in parts for kind in ("port", "port.grpc")}
        self._weed, self._folder = prefix / "bin/weed", home.private_folder("seaweed")
        # With a key and an endpoint given, the client looks for neither anywhere else.
        self.variables = {
            "AWS_ENDPOINT_URL": f"http://{LOOPBACK}:{self._ports['s3.port']}",
            "AWS_ACCESS_KEY_ID": "wrenfeed",
            "AWS_SECRET_ACCESS_KEY": secrets.token_hex(16),
            "AWS_REGION": "us-east-1",
        }
        key = {"accessKey": "wrenfeed", "secretKey": self.variables["AWS_SECRET_ACCESS_KEY"]}
        identity = {"name": "wrenfeed", "credentials": [key], "actions": ["Read", "Write", "List"]}
        (self._folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        options = {
            **self._ports,
            "ip": LOOPBACK,
            "dir": ".",
            "master.telemetry": "false",
            "master.peers": "none",
            "master.volumeSizeLimitMB": 64,
            "volume.max": 32,
            "volume.minFreeSpace": "200MiB",
            "filer.localSocket": "filer.sock",
            "s3": "true",
            "s3.config": "s3.json",
            "s3.localSocket": "s3.sock",
            "s3.port.iceberg": 0,
        }
        arguments = [self._weed, "server", *(f"-{name}={value}" for name, value in options.items())]
        super().__init__(SEAWEEDFS, home, Command(arguments, ENVIRONMENT, self._folder), {})

    def answers(self):
        return answers_http(self.variables["AWS_ENDPOINT_URL"] + "/healthz")

    def create_bucket(self):
        master = f"-master={LOOPBACK}:{self._ports['master.port']}.{self._ports['master.port.grpc']}"
        subprocess.run(
            [self._weed, "shell", master],
            input=f"s3.bucket.create -name {BUCKET}\n".encode(),
            env=ENVIRONMENT,
            cwd=self._folder,
            capture_output=True,
            timeout=60,
            check=True,
        )


@contextmanager
def running_seaweed(folder, programs):
    home = Home(folder)
    with home.claim():
        install([SEAWEEDFS], programs, home)
        server = Seaweed(home, programs / SEAWEEDFS.folder_name)
        try:
            server.start()
            server.wait_ready()
            server.create_bucket()
            yield server
        finally:
            server.kill()
