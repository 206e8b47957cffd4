"""The DataStream source."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any

from pyflink.common import Duration
from pyflink.datastream import DataStream, StreamExecutionEnvironment
from pyflink.datastream.connectors.base import Source
from pyflink.java_gateway import get_gateway
from pyflink.table.types import (
    ArrayType,
    DataType,
    MapType,
    RowType,
    TimestampType,
    _from_java_data_type,
)

from flink_delta import _arguments
from flink_delta._arguments import Columns, Location, OptionValue
from flink_delta._errors import readable_errors
from flink_delta._jars import connector


class DeltaSource(Source):
    """Reads a Delta table exactly once, with the schema in its log.

    source = DeltaSource.forContinuousRowData(path).startingVersion(3).build()
    env.from_source(source, WatermarkStrategy.no_watermarks(), "events")
    """

    def __init__(self, java_source: Any) -> None:
        super().__init__(java_source)
        self._java = java_source

    @staticmethod
    def forBoundedRowData(path: Location) -> DeltaSourceBuilder:
        """Starts a source that reads one version, by default the newest, or a range of commits."""
        table = os.fspath(path)
        return DeltaSourceBuilder(table, connector().source.DeltaSource.forBoundedRowData(table))

    @staticmethod
    def forContinuousRowData(path: Location) -> DeltaSourceBuilder:
        """Starts a source that reads a table's rows and then follows its commits.

        A commit that updates or deletes rows fails the job, unless you use `buildChangelog`,
        `readChangeFeed` or `skipChangeCommits`.
        """
        table = os.fspath(path)
        return DeltaSourceBuilder(table, connector().source.DeltaSource.forContinuousRowData(table))

    def rowType(self) -> RowType:
        """Returns the names and types of the fields of the rows that this source emits."""
        data_types = get_gateway().jvm.org.apache.flink.table.api.DataTypes
        java_type = self._java.rowType()
        row: RowType = _from_java_data_type(data_types.of(java_type))
        _restore_precisions(row, java_type)
        return row


class DeltaSourceBuilder:
    """Configures a `DeltaSource`. A time without a zone is in the JVM's zone."""

    def __init__(self, table: str, java_builder: Any) -> None:
        self._table = table
        self._java = java_builder

    def catalog(self, catalogOptions: Mapping[str, OptionValue]) -> DeltaSourceBuilder:
        """Takes the table from the catalog with these options, so that the path is its name."""
        self._java.catalog(_arguments.options(catalogOptions))
        return self

    def columnNames(self, *cols: Columns) -> DeltaSourceBuilder:
        """Reads only these columns, in this order."""
        self._java.columnNames(_arguments.columns(cols))
        return self

    def versionAsOf(self, version: int) -> DeltaSourceBuilder:
        """Reads the table as it was at a version, with that version's schema."""
        return self.option("versionAsOf", version)

    def timestampAsOf(self, timestamp: str) -> DeltaSourceBuilder:
        """Reads the last version committed at or before a time, such as `2024-01-15 10:00:00`."""
        return self.option("timestampAsOf", timestamp)

    def startingVersion(self, version: int | str) -> DeltaSourceBuilder:
        """Reads the commits from this version on, or with `latest` only those made from now on."""
        return self.option("startingVersion", version)

    def startingTimestamp(self, timestamp: str) -> DeltaSourceBuilder:
        """Reads the commits made at or after a time."""
        return self.option("startingTimestamp", timestamp)

    def endingVersion(self, version: int) -> DeltaSourceBuilder:
        """Ends after this version."""
        return self.option("endingVersion", version)

    def endingTimestamp(self, timestamp: str) -> DeltaSourceBuilder:
        """Ends after the last commit made at or before a time."""
        return self.option("endingTimestamp", timestamp)

    def updateCheckIntervalMillis(self, millis: int) -> DeltaSourceBuilder:
        """Sets the time between two looks for new commits, which is also a trigger's length."""
        return self.option("updateCheckIntervalMillis", millis)

    def ignoreDeletes(self, ignore: bool = True) -> DeltaSourceBuilder:
        """Passes over commits that only delete rows."""
        return self.option("ignoreDeletes", ignore)

    def ignoreChanges(self, ignore: bool = True) -> DeltaSourceBuilder:
        """Reads the new files of commits that change rows, which may repeat unchanged rows."""
        return self.option("ignoreChanges", ignore)

    def skipChangeCommits(self, skip: bool = True) -> DeltaSourceBuilder:
        """Passes over every commit that deletes or changes rows."""
        return self.option("skipChangeCommits", skip)

    def readChangeFeed(self, read: bool = True) -> DeltaSourceBuilder:
        """Reads the change data feed, whose rows end with its three columns."""
        return self.option("readChangeFeed", read)

    def maxFilesPerTrigger(self, files: int) -> DeltaSourceBuilder:
        """Limits the files that a continuous source starts on in one trigger."""
        return self.option("maxFilesPerTrigger", files)

    def maxBytesPerTrigger(self, size: int) -> DeltaSourceBuilder:
        """Limits the bytes that a continuous source starts on in one trigger."""
        return self.option("maxBytesPerTrigger", size)

    def eventTime(self, column: str, maxOutOfOrderness: Duration) -> DeltaSourceBuilder:
        """Makes the source assign timestamps and emit watermarks; give Flink `no_watermarks()`."""
        self._java.eventTime(column, maxOutOfOrderness._j_duration)
        return self

    def sourceWatermark(self, column: str) -> DeltaSourceBuilder:
        """Does the same as `eventTime`, with the watermark that the table's writers recorded."""
        self._java.sourceWatermark(column)
        return self

    def option(self, key: str, value: OptionValue) -> DeltaSourceBuilder:
        """Sets any option of the SQL connector, or an `fs.*` option of the file system."""
        self._java.option(key, _arguments.option(key, value))
        return self

    @readable_errors()
    def build(self) -> DeltaSource:
        """Reads the table's schema, and fixes the version that a new job starts from."""
        helpers = connector().table.internal.python
        return DeltaSource(helpers.PythonSource(self._table, self._java.build()))

    @readable_errors()
    def buildChangelog(
        self, env: StreamExecutionEnvironment, uid: str, *keyColumns: Columns
    ) -> DataStream:
        """Adds any table to a job as rows whose `RowKind` tells inserts, deletes and updates apart.

        Each key's changes arrive in version order. `uid` names the state in savepoints.
        """
        java_env = env._j_stream_execution_environment
        changes = self._java.buildChangelog(java_env, uid, _arguments.columns(keyColumns))
        streams = connector().table.internal.python.PythonStreams
        return DataStream(streams.fromChangelog(self._table, changes, uid))


def _restore_precisions(python_type: DataType, java_type: Any) -> None:
    """PyFlink gives every TIMESTAMP three digits, so a sink of that type would cut the others."""
    parts: list[DataType] = []
    if isinstance(python_type, TimestampType):
        python_type.precision = java_type.getPrecision()
    elif isinstance(python_type, RowType):
        parts = [field.data_type for field in python_type.fields]
    elif isinstance(python_type, ArrayType):
        parts = [python_type.element_type]
    elif isinstance(python_type, MapType):
        parts = [python_type.key_type, python_type.value_type]
    for part, java_part in zip(parts, java_type.getChildren()):
        _restore_precisions(part, java_part)
