"""Which version of each server Wrenfeed runs, and where it comes from."""

from dataclasses import dataclass

# How the conda installer says that this platform has no build.
NO_BUILD_EXIT_CODE = 3


@dataclass(frozen=True)
class Program:
    name: str
    version: str
    # The setting that makes it unnecessary.
    variable: str
    conda_packages: tuple[str, ...]
    maven_artifact: tuple[str, str] | None = None
    # What the server needs and its package leaves out.
    empty_folders: tuple[str, ...] = ()

    @property
    def folder_name(self) -> str:
        return f"{self.name.lower()}-{self.version}"


# Each has a folder of its own, so that it can be installed alone. Both JDKs are links to the same files.
NEO4J = Program("Neo4j", "5.26.30", "WRENFEED_NEO4J_URL", ("openjdk 21.*", "maven 3.9.*"), ("org.neo4j", "neo4j"))
VALKEY = Program("Valkey", "9.1", "WRENFEED_VALKEY_URL", ("valkey-server 9.1.*",))
OPENSEARCH = Program(
    "OpenSearch",
    "3.5",
    "WRENFEED_SEARCH_URL",
    ("openjdk 21.*", "opensearch 3.5.*"),
    empty_folders=("libexec/opensearch/plugins",),
)
