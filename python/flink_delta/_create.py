"""Creating a table."""

from __future__ import annotations

import os
from dataclasses import dataclass

from pyflink.table import Schema, TableEnvironment
from pyflink.table.types import DataType, _to_java_data_type

from flink_delta import _arguments
from flink_delta._arguments import Columns, Location, OptionValue
from flink_delta._errors import readable_errors
from flink_delta._jars import connector
from flink_delta._table import DeltaTable


@dataclass(frozen=True)
class IdentityGenerator:
    """The values of an identity column: `start` plus multiples of `step`, which may be negative."""

    start: int = 1
    step: int = 1


class DeltaTableBuilder:
    """Describes a table to create. `DeltaTable.createIfNotExists` gives one."""

    def __init__(self, t_env: TableEnvironment) -> None:
        self._t_env = t_env
        self._java = connector().table.DeltaTable.createIfNotExists(t_env._j_tenv)

    def tableName(self, identifier: str) -> DeltaTableBuilder:
        """Sets the name. Outside a Delta catalog, the table needs a `location` too."""
        self._java.tableName(identifier)
        return self

    def location(self, location: Location) -> DeltaTableBuilder:
        """Sets the folder or URI. Without one, the table is kept in the catalog's warehouse."""
        self._java.location(os.fspath(location))
        return self

    def comment(self, comment: str) -> DeltaTableBuilder:
        """Sets the table's description."""
        self._java.comment(comment)
        return self

    @readable_errors()
    def addColumn(
        self,
        colName: str,
        dataType: str | DataType,
        nullable: bool = True,
        generatedAlwaysAs: str | IdentityGenerator | None = None,
        generatedByDefaultAs: IdentityGenerator | None = None,
        comment: str | None = None,
        defaultValue: str | None = None,
    ) -> DeltaTableBuilder:
        """Adds a column whose type is one of `DataTypes`, or SQL such as `DECIMAL(12, 2)`.

        An expression or a default is Spark's SQL, so a string constant needs its quotes.
        """
        column = connector().table.DeltaTable.columnBuilder(colName).nullable(nullable)
        column.dataType(dataType if isinstance(dataType, str) else _to_java_data_type(dataType))
        if isinstance(generatedAlwaysAs, IdentityGenerator):
            column.generatedAlwaysAsIdentity(generatedAlwaysAs.start, generatedAlwaysAs.step)
        elif generatedAlwaysAs is not None:
            column.generatedAlwaysAs(_arguments.sql("generatedAlwaysAs", generatedAlwaysAs))
        if isinstance(generatedByDefaultAs, IdentityGenerator):
            column.generatedByDefaultAsIdentity(
                generatedByDefaultAs.start, generatedByDefaultAs.step
            )
        elif generatedByDefaultAs is not None:
            raise TypeError(f"generatedByDefaultAs of `{colName}` must be an IdentityGenerator.")
        if defaultValue is not None:
            column.defaultValue(_arguments.sql("defaultValue", defaultValue))
        if comment is not None:
            column.comment(comment)
        self._java.addColumn(column)
        return self

    @readable_errors()
    def addColumns(self, cols: Schema) -> DeltaTableBuilder:
        """Adds a schema's columns, with their comments, its primary key and its watermark."""
        self._java.addColumns(cols._j_schema)
        return self

    def partitionedBy(self, *cols: Columns) -> DeltaTableBuilder:
        """Partitions the table."""
        self._java.partitionedBy(_arguments.columns(cols))
        return self

    def clusterBy(self, *cols: Columns) -> DeltaTableBuilder:
        """Clusters the table by up to four columns, in place of partitioning it."""
        self._java.clusterBy(_arguments.columns(cols))
        return self

    def property(self, key: str, value: OptionValue) -> DeltaTableBuilder:
        """Sets anything that a WITH clause takes: a property, an option or an `fs.*` option."""
        self._java.property(key, _arguments.option(key, value))
        return self

    @readable_errors()
    def execute(self) -> DeltaTable:
        """Creates the table and opens it. A table that exists is left as it is."""
        return DeltaTable(self._t_env, self._java.execute())
