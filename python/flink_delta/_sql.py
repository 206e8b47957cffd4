"""Statements that Flink's parser lacks."""

from __future__ import annotations

from pyflink.table import TableEnvironment, TableResult

from flink_delta import _arguments
from flink_delta._jars import connector
from flink_delta._results import run


class DeltaSql:
    """Flink SQL together with MERGE INTO, RESTORE, DESCRIBE HISTORY, VERSION AS OF and the rest."""

    @staticmethod
    def execute(t_env: TableEnvironment, statement: str) -> TableResult:
        """Runs one statement.

        A Delta statement has finished when this returns. Any other behaves as in `execute_sql`: a
        query or an INSERT returns once its job is submitted.
        """
        text = _arguments.sql("The statement", statement)
        return run(t_env, lambda: connector().table.DeltaSql.execute(t_env._j_tenv, text))
