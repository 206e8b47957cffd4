"""MERGE."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from pyflink.table import TableEnvironment, TableResult

from flink_delta import _arguments
from flink_delta._arguments import OptionValue
from flink_delta._results import run


class DeltaMergeBuilder:
    """Describes a MERGE. `DeltaTable.merge` gives one.

    Conditions and values are Flink SQL, in which the table is `t` and the source is `s`. A row
    takes the first clause that fits it. Each method returns a new builder, as in delta-spark.

        (customers.merge(changes, "t.id = s.id")
            .whenMatchedDelete("s.gone")
            .whenMatchedUpdateAll()
            .whenNotMatchedInsert(values={"id": "s.id", "name": "UPPER(s.name)"})
            .execute())
    """

    def __init__(self, t_env: TableEnvironment, describe: Callable[[], Any]) -> None:
        # Java's builder changes in place, so each execution describes a new one.
        self._t_env = t_env
        self._describe = describe

    def whenMatchedUpdate(
        self, condition: str | None = None, set: Mapping[str, str] | None = None
    ) -> DeltaMergeBuilder:
        """Sets columns of matched rows, or fields such as `address.city`, to expressions."""
        when, values = _arguments.condition(condition), _arguments.assignments("set", set)
        return self._then(lambda merge: merge.whenMatched(*when).update(values))

    def whenMatchedUpdateAll(self, condition: str | None = None) -> DeltaMergeBuilder:
        """Sets every column of matched rows to the source's column of the same name."""
        when = _arguments.condition(condition)
        return self._then(lambda merge: merge.whenMatched(*when).updateAll())

    def whenMatchedDelete(self, condition: str | None = None) -> DeltaMergeBuilder:
        """Deletes matched rows."""
        when = _arguments.condition(condition)
        return self._then(lambda merge: merge.whenMatched(*when).delete())

    def whenNotMatchedInsert(
        self, condition: str | None = None, values: Mapping[str, str] | None = None
    ) -> DeltaMergeBuilder:
        """Inserts a row of expressions for each source row without a match."""
        when, row = _arguments.condition(condition), _arguments.assignments("values", values)
        return self._then(lambda merge: merge.whenNotMatched(*when).insert(row))

    def whenNotMatchedInsertAll(self, condition: str | None = None) -> DeltaMergeBuilder:
        """Inserts each source row without a match, by the names of its columns."""
        when = _arguments.condition(condition)
        return self._then(lambda merge: merge.whenNotMatched(*when).insertAll())

    def whenNotMatchedBySourceUpdate(
        self, condition: str | None = None, set: Mapping[str, str] | None = None
    ) -> DeltaMergeBuilder:
        """Sets columns of the table's rows that no source row matches."""
        when, values = _arguments.condition(condition), _arguments.assignments("set", set)
        return self._then(lambda merge: merge.whenNotMatchedBySource(*when).update(values))

    def whenNotMatchedBySourceDelete(self, condition: str | None = None) -> DeltaMergeBuilder:
        """Deletes the table's rows that no source row matches."""
        when = _arguments.condition(condition)
        return self._then(lambda merge: merge.whenNotMatchedBySource(*when).delete())

    def withSchemaEvolution(self) -> DeltaMergeBuilder:
        """Lets the MERGE add the source's columns and fields that its clauses set."""
        return self._then(lambda merge: merge.withSchemaEvolution())

    def option(self, key: str, value: OptionValue) -> DeltaMergeBuilder:
        """Sets a write option, such as `sink.isolation-level` or `userMetadata`."""
        text = _arguments.option(key, value)
        return self._then(lambda merge: merge.option(key, text))

    def execute(self) -> TableResult:
        """Runs the MERGE to its end as one version.

        Returns one row with the counts of affected, updated, deleted and inserted rows.
        """
        return run(self._t_env, lambda: self._describe().execute())

    def _then(self, step: Callable[[Any], Any]) -> DeltaMergeBuilder:
        return DeltaMergeBuilder(self._t_env, lambda: step(self._describe()))
