"""Delta Lake for PyFlink, with the names of delta-spark.

    t_env = TableEnvironment.create(EnvironmentSettings.in_batch_mode())
    flink_delta.add_jars(t_env)
    DeltaTable.forPath(t_env, "/data/events").delete("dt < '2024-01-01'")

Importing this package starts no JVM, so a module of user-defined functions may import it too.
"""

from flink_delta._copy import DeltaCopyBuilder
from flink_delta._create import DeltaTableBuilder, IdentityGenerator
from flink_delta._errors import (
    CommitStateUnknownException,
    ConcurrentAppendException,
    ConcurrentCommitException,
    ConcurrentDeleteDeleteException,
    ConcurrentDeleteReadException,
    ConcurrentTransactionException,
    DeltaException,
    FlinkException,
    MetadataChangedException,
    ProtocolChangedException,
    readable_errors,
)
from flink_delta._jars import add_jars, jars
from flink_delta._merge import DeltaMergeBuilder
from flink_delta._optimize import DeltaOptimizeBuilder
from flink_delta._sink import DeltaSink, DeltaSinkBuilder
from flink_delta._source import DeltaSource, DeltaSourceBuilder
from flink_delta._sql import DeltaSql
from flink_delta._table import DeltaTable

__all__ = [
    "CommitStateUnknownException",
    "ConcurrentAppendException",
    "ConcurrentCommitException",
    "ConcurrentDeleteDeleteException",
    "ConcurrentDeleteReadException",
    "ConcurrentTransactionException",
    "DeltaCopyBuilder",
    "DeltaException",
    "DeltaMergeBuilder",
    "DeltaOptimizeBuilder",
    "DeltaSink",
    "DeltaSinkBuilder",
    "DeltaSource",
    "DeltaSourceBuilder",
    "DeltaSql",
    "DeltaTable",
    "DeltaTableBuilder",
    "FlinkException",
    "IdentityGenerator",
    "MetadataChangedException",
    "ProtocolChangedException",
    "add_jars",
    "jars",
    "readable_errors",
]
