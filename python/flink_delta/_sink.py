"""The DataStream sink."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any

from pyflink.datastream.connectors.base import Sink, StreamTransformer, SupportsPreprocessing
from pyflink.table.types import RowType, _to_java_data_type

from flink_delta import _arguments
from flink_delta._arguments import Columns, Location, OptionValue
from flink_delta._errors import readable_errors
from flink_delta._jars import connector
from flink_delta._sink_input import JsonInput, RowInput


class DeltaSink(Sink, SupportsPreprocessing):
    """Writes a stream to a Delta table exactly once, and creates the table if there is none.

    stream.sink_to(DeltaSink.forRowData(path, row_type).partitionBy("dt").build()).uid("events")
    """

    def __init__(self, java_sink: Any, records: StreamTransformer) -> None:
        super().__init__(java_sink)
        self._records = records

    @staticmethod
    @readable_errors()
    def forRowData(path: Location, rowType: RowType) -> DeltaSinkBuilder:
        """Starts a sink for rows with the fields of a `DataTypes.ROW`, in that order.

        The stream needs a row type that fits, such as a `Types.ROW_NAMED`.
        """
        table, java_type = os.fspath(path), _to_java_data_type(rowType).getLogicalType()
        java = connector().sink.DeltaSink.forRowData(table, java_type)
        return DeltaSinkBuilder(java, RowInput(table, java_type))

    @staticmethod
    @readable_errors()
    def forJson(path: Location) -> DeltaSinkBuilder:
        """Starts a sink for `Types.STRING()` records that each hold one JSON object.

        The sink infers the columns, and adds one to the table when a new field appears.
        """
        table = os.fspath(path)
        return DeltaSinkBuilder(connector().sink.DeltaSink.forJson(table), JsonInput(table))

    def get_transformer(self) -> StreamTransformer:
        """Tells `sink_to` how to prepare the stream."""
        return self._records


class DeltaSinkBuilder:
    """Configures a `DeltaSink`."""

    def __init__(self, java_builder: Any, records: StreamTransformer) -> None:
        self._java = java_builder
        self._records = records

    def catalog(self, catalogOptions: Mapping[str, OptionValue]) -> DeltaSinkBuilder:
        """Takes the table from the catalog with these options, so that the path is its name."""
        self._java.catalog(_arguments.options(catalogOptions))
        return self

    def partitionBy(self, *cols: Columns) -> DeltaSinkBuilder:
        """Partitions a new table. An existing one must be partitioned the same way."""
        self._java.partitionBy(_arguments.columns(cols))
        return self

    def primaryKey(self, *cols: Columns) -> DeltaSinkBuilder:
        """Keeps one row for each key. A row's `RowKind` says whether it replaces or removes it."""
        self._java.primaryKey(_arguments.columns(cols))
        return self

    def option(self, key: str, value: OptionValue) -> DeltaSinkBuilder:
        """Sets an option by its name in SQL, an `fs.*` option, or a new table's property."""
        return self.options({key: value})

    def options(self, more: Mapping[str, OptionValue]) -> DeltaSinkBuilder:
        """Sets several options, as `option` does."""
        self._java.options(_arguments.options(more))
        return self

    def overwrite(self) -> DeltaSinkBuilder:
        """Replaces the table's rows with those of a bounded stream, in one commit at its end."""
        self._java.overwrite()
        return self

    @readable_errors()
    def build(self) -> DeltaSink:
        """Returns the sink, or raises `DeltaException` if an option is unknown or wrong."""
        return DeltaSink(self._java.build(), self._records)
