"""COPY INTO."""

from __future__ import annotations

from typing import Any

from pyflink.table import TableEnvironment, TableResult

from flink_delta import _arguments
from flink_delta._arguments import Columns, OptionValue
from flink_delta._results import run


class DeltaCopyBuilder:
    """Loads files into a table, each of them once. `DeltaTable.copyInto` gives one."""

    def __init__(self, t_env: TableEnvironment, java_builder: Any) -> None:
        self._t_env = t_env
        self._java = java_builder

    def files(self, *names: Columns) -> DeltaCopyBuilder:
        """Loads only these files, whose names are relative to the source folder."""
        if not any(names):
            raise ValueError("Name at least one file.")
        self._java.files(_arguments.columns(names))
        return self

    def pattern(self, glob: str) -> DeltaCopyBuilder:
        """Loads only the files that match a pattern such as `orders-*.csv`."""
        self._java.pattern(_arguments.option("pattern", glob))
        return self

    def columns(self, *names: Columns) -> DeltaCopyBuilder:
        """Matches the fields of CSV files with these columns by position, and not by a header."""
        self._java.columns(_arguments.columns(names))
        return self

    def select(self, inFiles: str, inTable: str) -> DeltaCopyBuilder:
        """Loads one of the files' columns. Those that are never named here are left out."""
        self._java.select(str(inFiles), str(inTable))
        return self

    def formatOption(self, key: str, value: OptionValue) -> DeltaCopyBuilder:
        """Says how the files are written, with a key such as `sep`, `dateFormat` or `encoding`."""
        self._java.formatOption(key, _arguments.option(key, value))
        return self

    def copyOption(self, key: str, value: OptionValue) -> DeltaCopyBuilder:
        """Sets `force`, to load files again, or `mergeSchema`, to add their new columns."""
        self._java.copyOption(key, _arguments.option(key, value))
        return self

    def execute(self) -> TableResult:
        """Runs the load, and returns the numbers of rows and files loaded, and of files skipped."""
        return run(self._t_env, self._java.execute)
