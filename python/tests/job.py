"""A user's job, which PythonTest runs from the installed wheel and judges with Spark.

It works on tables in the current folder, where Spark has written `types`, and leaves what it saw
in `seen.json`.
"""

from __future__ import annotations

import json
import sys
from collections.abc import Callable
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Any

from pyflink.common import Configuration, Row, RowKind, Types, WatermarkStrategy
from pyflink.datastream import StreamExecutionEnvironment
from pyflink.table import DataTypes, EnvironmentSettings, TableEnvironment, TableResult
from pyflink.table.expressions import col

import flink_delta
from flink_delta import DeltaSink, DeltaSource, DeltaSql, DeltaTable, FlinkException

HERE = Path.cwd()
NAMES = ["id", "name", "balance", "opened"]
TYPES = [Types.LONG(), Types.STRING(), Types.BIG_DEC(), Types.SQL_DATE()]
ACCOUNT = Types.ROW_NAMED(NAMES, TYPES)
COLUMNS = DataTypes.ROW(
    [
        DataTypes.FIELD("id", DataTypes.BIGINT(nullable=False)),
        DataTypes.FIELD("name", DataTypes.STRING()),
        DataTypes.FIELD("balance", DataTypes.DECIMAL(9, 2)),
        DataTypes.FIELD("opened", DataTypes.DATE()),
    ]
)

seen: dict[str, Any] = {"package": flink_delta.__file__}


def settings() -> Configuration:
    config = Configuration()
    for key in ("rest.bind-address", "jobmanager.bind-host", "taskmanager.bind-host"):
        config.set_string(key, "127.0.0.1")
    config.set_string("python.executable", sys.executable)
    config.set_string("restart-strategy.type", "none")
    return config.set_string("parallelism.default", "2")


def stream_environment() -> StreamExecutionEnvironment:
    env = StreamExecutionEnvironment.get_execution_environment(settings())
    flink_delta.add_jars(env)
    return env


def table_environment() -> TableEnvironment:
    batch = EnvironmentSettings.new_instance().in_batch_mode().with_configuration(settings())
    t_env = TableEnvironment.create(batch.build())
    flink_delta.add_jars(t_env)
    DeltaSql.execute(t_env, f"CREATE CATALOG lake WITH ('type' = 'delta', 'warehouse' = '{HERE}')")
    t_env.use_catalog("lake")
    return t_env


def rows(result: TableResult) -> list[list[Any]]:
    return [list(row) for row in result.collect()]


def failure(name: str, action: Callable[[], object]) -> None:
    try:
        action()
    except (FlinkException, TypeError, ValueError) as error:
        seen[name] = f"{type(error).__name__}: {error}"


def upsert() -> None:
    def change(kind: RowKind, key: int, name: str, balance: str) -> Any:
        return Row.of_kind(kind, key, name, Decimal(balance), date(2024, 2, key))

    changes = [change(RowKind.INSERT, key, "old", "1.50") for key in range(1, 7)]
    # Only the last of these may stay, although the job has two writers.
    changes += [change(RowKind.UPDATE_AFTER, 1, "ada", f"{step}.25") for step in range(101)]
    changes += [change(RowKind.DELETE, 6, "old", "1.50")]
    env = stream_environment()
    sink = DeltaSink.forRowData(HERE / "accounts", COLUMNS).primaryKey("id").build()
    env.from_collection(changes, ACCOUNT).sink_to(sink).uid("accounts")
    env.execute("upsert")


def tail(last_version: int) -> Any:
    def shout(row: Any) -> Any:
        return Row.of_kind(row.get_row_kind(), row.id, row.name.upper(), row.balance, row.opened)

    env = stream_environment()
    env.enable_checkpointing(500)
    source = DeltaSource.forContinuousRowData(HERE / "accounts").endingVersion(last_version)
    sink = DeltaSink.forRowData(HERE / "mirror", COLUMNS).primaryKey(["id"]).build()
    source.buildChangelog(env, "accounts", "id").map(shout, ACCOUNT).sink_to(sink).uid("mirror")
    return env.execute_async("tail")


def change(t_env: TableEnvironment, accounts: DeltaTable) -> None:
    source = t_env.sql_query(
        "SELECT id, name, balance, DATE '2025-01-01' AS opened FROM (VALUES"
        " (2, 'grace', 2.00), (3, 'gone', 0.00), (4, 'tip', 0.25), (7, 'new', 7.00),"
        " (8, 'poor', 0.00)) AS s (id, name, balance)"
    )
    merge = accounts.merge(source, "t.id = s.id")
    merge.whenMatchedDelete()  # A builder that is dropped must leave no clause behind.
    seen["merge"] = rows(
        merge.whenMatchedDelete("s.name = 'gone'")
        .whenMatchedUpdate("s.name = 'tip'", set={"balance": "t.balance + s.balance"})
        .whenMatchedUpdateAll()
        .whenNotMatchedInsertAll(condition="s.balance > 0")
        .whenNotMatchedInsert(values={"id": "s.id", "name": "'bare'"})
        .whenNotMatchedBySourceDelete("t.id = 5")
        .whenNotMatchedBySourceUpdate(set={"name": "t.name || '!'"})
        .option("userMetadata", "from Python")
        .execute()
    )
    seen["update"] = rows(accounts.update("id = 7", set={"balance": "balance * 2"}))


def maintain(t_env: TableEnvironment, accounts: DeltaTable) -> None:
    seen["delete"] = rows(accounts.delete())
    accounts.restoreToVersion(2)
    seen["history"] = rows(accounts.history(2).select(col("version"), col("operation")).execute())
    count = f"SELECT COUNT(*) FROM delta.`{accounts}` VERSION AS OF 1"
    seen["past"] = rows(DeltaSql.execute(t_env, count))

    backup = accounts.cloneAtVersion(1, HERE / "backup", properties={"delta.appendOnly": True})
    seen["cloned"] = rows(t_env.sql_query(f"SELECT COUNT(*) FROM {backup.toTable()}").execute())
    seen["lost"] = rows(backup.clone(HERE / "trial", isShallow=True).fsck(dryRun=True))

    mirror = DeltaTable.forPath(t_env, HERE / "mirror")
    mirror.optimize().executeZOrderBy(["id", "name"])
    failure("short vacuum", lambda: mirror.vacuum(0.5))
    t_env.get_config().set("spark.databricks.delta.retentionDurationCheck.enabled", "false")
    mirror.vacuum(retentionHours=0)


def load_files() -> None:
    t_env = TableEnvironment.create(EnvironmentSettings.in_batch_mode())
    flink_delta.add_jars(t_env)
    (HERE / "people.csv").write_text("NAME;id\nAda;1\n")
    DeltaSql.execute(t_env, f"CREATE TABLE delta.`{HERE / 'loaded'}` (id INT, name STRING)")
    loaded = DeltaTable.forPath(t_env, HERE / "loaded")
    copy = loaded.copyInto(HERE, "csv").files("people.csv").formatOption("sep", ";")
    results = [copy.copyOption("force", force).execute() for force in (False, False, True)]
    counts = [row[0] for result in results for row in result.collect()]
    assert counts == [1, 0, 1], counts
    loaded.optimize().executeUpgradeUniform()
    assert (HERE / "loaded/metadata/version-hint.text").exists()


def copy_types() -> None:
    def describe(row: Any) -> str:
        return json.dumps({"id": row.id, "wall": str(row.wall), "cents": repr(row.cents)})

    env = stream_environment()
    env.set_parallelism(1)
    source = DeltaSource.forBoundedRowData(HERE / "types").build()
    stream = env.from_source(source, WatermarkStrategy.no_watermarks(), "types")
    copy = DeltaSink.forRowData(HERE / "types_copy", source.rowType()).build()
    stream.map(lambda row: row, stream.get_type()).sink_to(copy)
    stream.map(describe, Types.STRING()).sink_to(DeltaSink.forJson(HERE / "described").build())
    env.execute("copy")


def make_mistakes(t_env: TableEnvironment) -> None:
    events = (
        DeltaTable.createIfNotExists(t_env)
        .tableName("events")
        .addColumn("id", "BIGINT", nullable=False)
        .addColumn("dt", DataTypes.DATE())
        .partitionedBy("dt")
        .property("delta.appendOnly", True)
        .execute()
    )
    DeltaSql.execute(t_env, "ALTER TABLE events ADD CONSTRAINT positive CHECK (id > 0)")
    seen["events"] = str(events)
    seen["filled"] = str(
        DeltaTable.createIfNotExists(t_env)
        .tableName("filled")
        .addColumn("id", "BIGINT", generatedAlwaysAs=flink_delta.IdentityGenerator(10, -2))
        .addColumn("n", DataTypes.INT(), nullable=False, defaultValue="4", comment="a number")
        .addColumn("twice", "INT", generatedAlwaysAs="n * 2")
        .addColumn("note", "STRING")
        .execute()
    )
    seen["is table"] = [DeltaTable.isDeltaTable(t_env, path) for path in (str(events), HERE / "no")]
    failure("no table", lambda: DeltaTable.forPath(t_env, HERE / "no"))
    failure("no column", lambda: DeltaSql.execute(t_env, "SELECT nope FROM events"))
    number: Any = 1
    failure("not SQL", lambda: DeltaTable.forName(t_env, "events").update(set={"id": number}))
    bad_row = "INSERT INTO events VALUES (-1, DATE '2024-01-01')"
    failure("bad row", lambda: DeltaSql.execute(t_env, bad_row).wait())
    no_catalog = "CREATE CATALOG c WITH ('type' = 'delta', 'catalog-type' = 'x')"
    failure("no catalog", flink_delta.readable_errors()(lambda: t_env.execute_sql(no_catalog)))

    env = stream_environment()
    builder = DeltaSink.forRowData(HERE / "no", COLUMNS)
    sink = builder.build()
    failure("no option", builder.option("sink.buffer-sise", 1).build)
    failure("pickled", lambda: env.from_collection([(1, "a", 1, None)]).sink_to(sink))
    swapped = Types.ROW_NAMED(NAMES[::-1], TYPES)
    failure("swapped", lambda: env.from_collection([], swapped).sink_to(sink))

    env = stream_environment()
    rich = env.from_collection([Row(1, "a", Decimal("12345678.00"), None)], ACCOUNT)
    rich.sink_to(DeltaSink.forRowData(HERE / "rich", COLUMNS).build())
    failure("too large", flink_delta.readable_errors()(env.execute))


def main() -> None:
    failure("no jars", lambda: DeltaSource.forBoundedRowData(HERE / "types"))
    upsert()
    t_env = table_environment()
    accounts = DeltaTable.forPath(t_env, HERE / "accounts")
    # The sink made versions 0 and 1, and the MERGE and the UPDATE will make one each.
    tailing = tail(last_version=3)
    change(t_env, accounts)
    tailing.get_job_execution_result().result()
    maintain(t_env, accounts)
    copy_types()
    load_files()
    make_mistakes(t_env)
    (HERE / "seen.json").write_text(json.dumps(seen, indent=1))


if __name__ == "__main__":
    main()
