"""Results whose jobs fail with readable errors."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from pyflink.table import TableEnvironment, TableResult
from pyflink.table.table_result import CloseableIterator

from flink_delta._errors import readable_errors


def run(t_env: TableEnvironment, statement: Callable[[], Any]) -> TableResult:
    """Runs a Java call that may submit a job, as `execute_sql` would."""
    with readable_errors():
        t_env._before_execute()
        return _Result(statement())  # type: ignore[no-untyped-call]


class _Result(TableResult):
    """A query or an INSERT is still running when its result is returned, and may fail later."""

    def wait(self, timeout_ms: int | None = None) -> None:
        with readable_errors():
            super().wait(timeout_ms or 0)

    def print(self) -> None:
        with readable_errors():
            super().print()  # type: ignore[no-untyped-call]

    def collect(self) -> CloseableIterator:
        with readable_errors():
            rows = super().collect()
            java = rows._j_closeable_iterator, rows._j_field_data_types
            return _Rows(*java)  # type: ignore[no-untyped-call]


class _Rows(CloseableIterator):
    def __next__(self) -> Any:
        with readable_errors():
            return super().__next__()  # type: ignore[no-untyped-call]
