"""The stores as a larger site has them: a Valkey Cluster with replicas, Neo4j by routing, TLS and passwords for all."""

import secrets
import subprocess
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

import redis

from app.local.home import Home
from app.local.ports import free_ports
from app.local.process import Command, Process
from app.local.programs import VALKEY
from core.settings import Settings
from tests.support.nginx import nginx
from tests.support.tools import installed
from tests.support.waiting import eventually

_NODE = """
--bind 127.0.0.1 --port 0 --tls-port {port} --cluster-port {bus} --tls-cluster yes --tls-replication yes
--tls-cert-file {tls}/public.crt --tls-key-file {tls}/private.key --tls-ca-cert-file {tls}/ca.pem --tls-auth-clients no
--requirepass {password} --primaryauth {password} --cluster-enabled yes --cluster-config-file {port}.conf
--cluster-node-timeout 3000 --repl-diskless-sync-delay 0 --dbfilename {port}.rdb
"""

# conda-forge's OpenSearch has no security plugin, so a proxy asks for TLS and the password in its place.
_SEARCH_PROXY = """
events {{}}
http {{
  access_log off;
  server {{
    listen 127.0.0.1:{port} ssl;
    ssl_certificate {tls}/public.crt;
    ssl_certificate_key {tls}/private.key;
    auth_basic search;
    auth_basic_user_file users;
    client_max_body_size 100m;
    location / {{ proxy_pass {upstream}; }}
  }}
}}
"""


class Distributed(NamedTuple):
    settings: Settings
    # By port.
    nodes: dict[int, Process]

    def node(self, port):
        url = self.settings.valkey_url.rpartition(":")[0]
        return redis.Redis.from_url(f"{url}:{port}", ssl_ca_certs=self.settings.tls_ca_file, protocol=2)

    def replication(self, port):
        try:
            with self.node(port) as node:
                return node.info("replication") | node.execute_command("CLUSTER INFO")
        except redis.ConnectionError:
            return {}

    def is_whole(self):
        """Say whether there are three primaries, each with a replica that has caught up."""
        states = [self.replication(port) for port in self.nodes]
        replicas = [state for state in states if state.get("master_link_status") == "up"]
        return len(replicas) == 3 and all(state.get("cluster_state") == "ok" for state in states)

    def with_role(self, role):
        return [port for port in self.nodes if self.replication(port).get("role") == role]

    def swap_roles(self):
        """Have each replica take over from its primary."""
        replicas = self.with_role("slave")
        for port in replicas:
            self.node(port).execute_command("CLUSTER FAILOVER")
            eventually(lambda port=port: port in self.with_role("master"))
        eventually(lambda: self.with_role("master") == replicas and self.is_whole())


@contextmanager
def distributed_stores(settings, folder):
    tls, password, ports, home = settings.home / "tls", secrets.token_hex(16), free_ports(0), Home(folder)
    programs, nodes = installed(VALKEY), {}
    with home.claim(), ExitStack() as stack:
        for port in [next(ports) for _ in range(6)]:
            options = _NODE.format(port=port, bus=next(ports), tls=tls, password=password).split()
            nodes[port] = Process(f"Node{port}", home, Command([programs / "valkey-server", *options], {}, folder))
            stack.callback(nodes[port].kill)
            nodes[port].start()
        search_port = next(ports)
        (folder / "users").write_text(f"wrenfeed:{{PLAIN}}{password}\n")
        stack.enter_context(nginx(home, _SEARCH_PROXY.format(port=search_port, tls=tls, upstream=settings.search_url)))
        addresses = {
            "neo4j_url": settings.neo4j_url.replace("bolt://", "neo4j+s://"),
            "valkey_url": f"rediss://:{password}@127.0.0.1:{next(iter(nodes))}",
            "search_url": f"https://wrenfeed:{password}@127.0.0.1:{search_port}",
            "tls_ca_file": tls / "ca.pem",
        }
        stores = Distributed(settings.model_copy(update=addresses), nodes)
        eventually(lambda: all(map(stores.replication, nodes)))
        client = [programs / "valkey-cli", "--tls", "--cacert", tls / "ca.pem", "-a", password, "--cluster", "create"]
        members = [f"127.0.0.1:{port}" for port in nodes]
        subprocess.run([*client, *members, "--cluster-replicas", "1", "--cluster-yes"], check=True, capture_output=True)
        eventually(stores.is_whole)
        yield stores
