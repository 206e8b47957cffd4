"""Fits the records of a Python stream to the Java sink."""

from __future__ import annotations

from typing import Any

from pyflink.datastream import DataStream, KeyedStream
from pyflink.datastream.connectors.base import StreamTransformer

from flink_delta._errors import DeltaException, readable_errors
from flink_delta._jars import connector


class JsonInput(StreamTransformer):
    """Passes strings on, and refuses other records before the job starts."""

    def __init__(self, table: str) -> None:
        self._table = table

    def apply(self, ds: DataStream) -> DataStream:
        stream = _without_keys(ds)
        found = stream._j_data_stream.getType()
        if found.getTypeClass().getName() != "java.lang.String":
            raise DeltaException(
                f"Cannot write JSON to {self._table}: the stream holds {found.toString()}."
                " Give its last operator output_type=Types.STRING()."
            )
        return stream


class RowInput(StreamTransformer):
    """Converts rows to Flink's internal form, in the JVM."""

    def __init__(self, table: str, java_row_type: Any) -> None:
        self._table = table
        self._row_type = java_row_type

    @readable_errors()
    def apply(self, ds: DataStream) -> DataStream:
        streams = connector().table.internal.python.PythonStreams
        rows = _without_keys(ds)._j_data_stream
        return DataStream(streams.forSink(self._table, rows, self._row_type))


def _without_keys(stream: DataStream) -> DataStream:
    """A keyed stream's Java records are pairs of a key and a value."""
    return stream._values() if isinstance(stream, KeyedStream) else stream
