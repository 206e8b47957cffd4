"""OPTIMIZE."""

from __future__ import annotations

from typing import Any

from pyflink.table import TableEnvironment, TableResult

from flink_delta import _arguments
from flink_delta._arguments import Columns
from flink_delta._results import run


class DeltaOptimizeBuilder:
    """Rewrites a table's files without changing its rows. `DeltaTable.optimize` gives one."""

    def __init__(self, t_env: TableEnvironment, java_builder: Any) -> None:
        self._t_env = t_env
        self._java = java_builder

    def where(self, partitionFilter: str) -> DeltaOptimizeBuilder:
        """Returns a builder for only the partitions that meet a SQL condition."""
        condition = _arguments.sql("The partition filter", partitionFilter)
        return DeltaOptimizeBuilder(self._t_env, self._java.where(condition))

    def executeCompaction(self) -> TableResult:
        """Packs small files up to `delta.targetFileSize`, or clusters a clustered table."""
        return run(self._t_env, self._java.executeCompaction)

    def executeFull(self) -> TableResult:
        """Clusters all of a clustered table by its present columns, as OPTIMIZE FULL does."""
        return run(self._t_env, self._java.executeFull)

    def executePurge(self) -> TableResult:
        """Rewrites the files that hold deleted rows or dropped columns, as REORG TABLE does."""
        return run(self._t_env, self._java.executePurge)

    def executeUpgradeUniform(self, icebergCompatVersion: int = 2) -> TableResult:
        """Makes the table readable for Iceberg, as REORG TABLE with UPGRADE UNIFORM does."""
        return run(self._t_env, lambda: self._java.executeUpgradeUniform(icebergCompatVersion))

    def executeZOrderBy(self, *cols: Columns) -> TableResult:
        """Clusters rows so that a filter on any of these columns skips most files."""
        return run(self._t_env, lambda: self._java.executeZOrderBy(_arguments.columns(cols)))
