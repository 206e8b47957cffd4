"""Creating a table."""

from __future__ import annotations

import os

from pyflink.table import Schema, TableEnvironment
from pyflink.table.types import DataType, _to_java_data_type

from flink_delta import _arguments
from flink_delta._arguments import Columns, Location, OptionValue
from flink_delta._errors import readable_errors
from flink_delta._jars import connector
from flink_delta._table import DeltaTable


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
        self, colName: str, dataType: str | DataType, nullable: bool = True
    ) -> DeltaTableBuilder:
        """Adds a column whose type is one of `DataTypes`, or SQL such as `DECIMAL(12, 2)`."""
        if isinstance(dataType, str):
            self._java.addColumn(colName, dataType if nullable else f"{dataType} NOT NULL")
        else:
            java_type = _to_java_data_type(dataType)
            self._java.addColumn(colName, java_type if nullable else java_type.notNull())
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
