"""Hands the wheel's jars to Flink."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from pyflink.datastream import StreamExecutionEnvironment
from pyflink.java_gateway import get_gateway
from pyflink.table import TableEnvironment
from pyflink.util.java_utils import add_jars_to_context_class_loader, get_field_value

from flink_delta._errors import DeltaException

_MARKER = "dev/flinkdelta/table/DeltaTable.class"


def jars() -> list[Path]:
    """Returns the wheel's jars: the bundle, and those for the catalogs and for Iceberg."""
    return sorted((Path(__file__).resolve().parent / "lib").glob("*.jar"))


def add_jars(env: StreamExecutionEnvironment | TableEnvironment) -> None:
    """Makes the connector known to an environment, and ships it with that environment's jobs.

    Call this as soon as the environment exists, and before you derive a table environment from it.
    It keeps the environment's other jars, and adds nothing if Flink's `lib/` has the connector.
    """
    jvm = get_gateway().jvm
    if _has_connector(jvm.ClassLoader.getSystemClassLoader()):
        return
    urls = [jar.as_uri() for jar in jars()]
    if not urls:
        raise DeltaException(
            "This copy of flink_delta has no jars. Install its wheel, or put the connector's jar"
            " in Flink's lib/."
        )
    option = jvm.org.apache.flink.configuration.PipelineOptions.JARS
    if isinstance(env, StreamExecutionEnvironment):
        present = env._j_stream_execution_environment.getConfiguration().get(option) or []
        if missing := [url for url in urls if url not in present]:
            env.add_jars(*missing)
        return
    add_jars_to_context_class_loader(urls)
    if not _has_connector(get_field_value(env._j_tenv, "resourceManager").getUserClassLoader()):
        raise DeltaException(
            "It is too late to add the connector to this table environment. Call"
            " flink_delta.add_jars on each environment as soon as it exists, and on a"
            " StreamExecutionEnvironment before StreamTableEnvironment.create."
        )
    config = env._j_tenv.getConfig()
    config.set(option, list(dict.fromkeys([*(config.get(option) or []), *urls])))


def connector() -> Any:
    """Returns the Java package `dev.flinkdelta`."""
    jvm = get_gateway().jvm
    if not _has_connector(jvm.Thread.currentThread().getContextClassLoader()):
        raise DeltaException(
            "Flink does not have the connector's jar. Call flink_delta.add_jars(env) first."
        )
    return jvm.dev.flinkdelta


def _has_connector(class_loader: Any) -> bool:
    return class_loader.getResource(_MARKER) is not None
