"""Reading, changing and maintaining one table."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pyflink.common import Duration
from pyflink.table import Table, TableEnvironment, TableResult

from flink_delta import _arguments
from flink_delta._arguments import Columns, Location, OptionValue
from flink_delta._copy import DeltaCopyBuilder
from flink_delta._errors import readable_errors
from flink_delta._jars import connector
from flink_delta._merge import DeltaMergeBuilder
from flink_delta._optimize import DeltaOptimizeBuilder
from flink_delta._results import run

if TYPE_CHECKING:
    from flink_delta._create import DeltaTableBuilder


class DeltaTable:
    """A Delta table in a table environment. `forPath` and `forName` give one.

    Every call sees the table as it is at that moment. A method that returns a `TableResult` has
    finished its work when it returns, and the result is one row of counts. A timestamp is text
    such as `2024-01-15 10:00:00`, in the session's time zone unless it names one.
    """

    def __init__(self, t_env: TableEnvironment, java_table: Any) -> None:
        self._t_env = t_env
        self._java = java_table

    @classmethod
    @readable_errors()
    def forPath(
        cls,
        t_env: TableEnvironment,
        path: Location,
        hadoopConf: Mapping[str, OptionValue] | None = None,
    ) -> DeltaTable:
        """Opens the table in a folder or at a URI. `hadoopConf` holds `fs.*` options."""
        options = _arguments.options(hadoopConf or {})
        java = connector().table.DeltaTable.forPath(t_env._j_tenv, os.fspath(path), options)
        return cls(t_env, java)

    @classmethod
    @readable_errors()
    def forName(cls, t_env: TableEnvironment, tableOrViewName: str) -> DeltaTable:
        """Opens a table of a Delta catalog, or one declared with `'connector' = 'delta'`."""
        return cls(t_env, connector().table.DeltaTable.forName(t_env._j_tenv, tableOrViewName))

    @staticmethod
    @readable_errors()
    def isDeltaTable(t_env: TableEnvironment, identifier: Location) -> bool:
        """Tells whether a folder or URI holds a Delta table."""
        return bool(connector().table.DeltaTable.isDeltaTable(t_env._j_tenv, os.fspath(identifier)))

    @staticmethod
    def createIfNotExists(t_env: TableEnvironment) -> DeltaTableBuilder:
        """Starts to describe a table that is created unless it exists."""
        from flink_delta._create import DeltaTableBuilder  # That module imports this one.

        return DeltaTableBuilder(t_env)

    @readable_errors()
    def toTable(self, *, version: int | None = None, timestamp: str | None = None) -> Table:
        """Returns the rows: the newest, or those at a version or a time."""
        point = [value for value in (version, timestamp) if value is not None]
        if len(point) > 1:
            raise ValueError(f"Cannot read {self} at both a version and a timestamp. Give one.")
        return Table(self._java.toTable(*point), self._t_env)

    @readable_errors()
    def history(self, limit: int | None = None) -> Table:
        """Returns the commits that the log still has, or only the newest `limit` of them."""
        java = self._java.history() if limit is None else self._java.history(limit)
        return Table(java, self._t_env)

    @readable_errors()
    def detail(self) -> Table:
        """Returns one row about the table, as DESCRIBE DETAIL does."""
        return Table(self._java.detail(), self._t_env)

    def delete(self, condition: str | None = None) -> TableResult:
        """Deletes the rows for which a SQL condition holds, or else every row, in one commit."""
        return run(self._t_env, lambda: self._java.delete(*_arguments.condition(condition)))

    def update(
        self, condition: str | None = None, set: Mapping[str, str] | None = None
    ) -> TableResult:
        """Updates the rows for which a SQL condition holds, or else every row, in one commit.

        The values are SQL too, so a string constant needs its quotes:

            orders.update("id = 7", set={"status": "'paid'", "total": "total - discount"})
        """
        values = _arguments.assignments("set", set)
        return run(self._t_env, lambda: self._java.update(*_arguments.condition(condition), values))

    def merge(self, source: Table, condition: str) -> DeltaMergeBuilder:
        """Starts to describe a MERGE of bounded rows. In SQL the table is `t`, the source `s`."""
        on = _arguments.sql("The condition", condition)
        return DeltaMergeBuilder(self._t_env, lambda: self._java.merge(source._j_table, on))

    def restoreToVersion(self, version: int) -> TableResult:
        """Makes an earlier version current again, by a new commit."""
        return run(self._t_env, lambda: self._java.restoreToVersion(version))

    def restoreToTimestamp(self, timestamp: str) -> TableResult:
        """Restores the version that was current at a time."""
        return run(self._t_env, lambda: self._java.restoreToTimestamp(timestamp))

    @readable_errors()
    def clusterBy(self, *cols: Columns) -> None:
        """Changes the clustering columns, or with none, ends the clustering."""
        self._java.clusterBy(_arguments.columns(cols))

    @readable_errors()
    def copyInto(self, source: Location, fileFormat: str) -> DeltaCopyBuilder:
        """Starts to describe a load of `csv`, `json` or `parquet` files, as COPY INTO does."""
        return DeltaCopyBuilder(self._t_env, self._java.copyInto(os.fspath(source), fileFormat))

    def optimize(self) -> DeltaOptimizeBuilder:
        """Starts to describe a compaction, a clustering or a purge."""
        return DeltaOptimizeBuilder(self._t_env, self._java.optimize())

    def vacuum(self, retentionHours: float | None = None) -> TableResult:
        """Deletes the files that no version within the retention needs, by default the table's."""
        if retentionHours is None:
            return run(self._t_env, self._java.vacuum)
        if not retentionHours >= 0:
            raise ValueError(f"Cannot retain {retentionHours} hours of {self}. Give 0 or more.")
        retention = Duration.of_millis(round(retentionHours * 3_600_000))
        return run(self._t_env, lambda: self._java.vacuum(retention._j_duration))

    def clone(
        self,
        target: Location,
        isShallow: bool = False,
        replace: bool = False,
        properties: Mapping[str, OptionValue] | None = None,
    ) -> DeltaTable:
        """Makes a table with this one's rows and definition. `target` is a name or a folder."""
        return self._clone(self._java.clone, target, isShallow, replace, properties)

    def cloneAtVersion(
        self,
        version: int,
        target: Location,
        isShallow: bool = False,
        replace: bool = False,
        properties: Mapping[str, OptionValue] | None = None,
    ) -> DeltaTable:
        """Clones an earlier version."""
        method = partial(self._java.cloneAtVersion, version)
        return self._clone(method, target, isShallow, replace, properties)

    def cloneAtTimestamp(
        self,
        timestamp: str,
        target: Location,
        isShallow: bool = False,
        replace: bool = False,
        properties: Mapping[str, OptionValue] | None = None,
    ) -> DeltaTable:
        """Clones the version that was current at a time."""
        method = partial(self._java.cloneAtTimestamp, timestamp)
        return self._clone(method, target, isShallow, replace, properties)

    def fsck(self, dryRun: bool = False) -> TableResult:
        """Takes missing data files, and their rows, out of the table. Returns a row for each."""
        return run(self._t_env, lambda: self._java.fsck(dryRun))

    @readable_errors()
    def generate(self, mode: str) -> None:
        """Writes the manifests of the mode `symlink_format_manifest`."""
        self._java.generate(mode)

    @readable_errors()
    def _clone(
        self,
        method: Callable[..., Any],
        target: Location,
        shallow: bool,
        replace: bool,
        properties: Mapping[str, OptionValue] | None,
    ) -> DeltaTable:
        self._t_env._before_execute()
        # A path object is a folder even if it has no slash, which text needs to be one.
        name = target if isinstance(target, str) else str(Path(target).absolute())
        java = method(name, shallow, replace, _arguments.options(properties or {}))
        return DeltaTable(self._t_env, java)

    @readable_errors()
    def addFeatureSupport(self, featureName: str) -> None:
        """Adds a feature, such as `deletionVectors`, to the table's protocol."""
        self._java.addFeatureSupport(featureName)

    @readable_errors()
    def dropFeatureSupport(self, featureName: str, truncateHistory: bool | None = None) -> None:
        """Removes a feature's traces and lowers the protocol, as DROP FEATURE does."""
        self._java.dropFeatureSupport(featureName, bool(truncateHistory))

    def __str__(self) -> str:
        return str(self._java.toString())
