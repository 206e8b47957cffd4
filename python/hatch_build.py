"""Gives the wheel the POM's version, and the jars that Maven built."""

from __future__ import annotations

from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.metadata.plugin.interface import MetadataHookInterface

CHECKOUT = Path(__file__).resolve().parent.parent


def maven_version() -> str:
    return ElementTree.parse(CHECKOUT / "pom.xml").findtext("{*}version", "")


class Metadata(MetadataHookInterface):
    def update(self, metadata: dict[str, Any]) -> None:
        metadata["version"] = maven_version().replace("-SNAPSHOT", ".dev0")
        manual = (CHECKOUT / "docs/clients/python.md").read_text(encoding="utf-8")
        metadata["readme"] = {"content-type": "text/markdown", "text": manual}


class Jars(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        included = build_data["force_include"]
        for kind in ("bundle", "catalogs", "iceberg"):
            name = f"flink-sql-connector-delta-{maven_version()}-{kind}.jar"
            jar = CHECKOUT / "flink-sql-connector-delta/target" / name
            if not jar.is_file():
                raise FileNotFoundError(f"{jar} is missing. Run: mvn -Dquick -DskipTests package")
            included[str(jar)] = f"flink_delta/lib/{name}"
        for name in ("LICENSE", "NOTICE"):
            included[str(CHECKOUT / name)] = f"flink_delta/{name}"
