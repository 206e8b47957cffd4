package dev.flinkdelta.table.internal.statement;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.table.internal.convert.ConvertToDelta;
import dev.flinkdelta.table.internal.definition.TypeSyntax;
import dev.flinkdelta.table.internal.session.PathCatalog;
import dev.flinkdelta.table.internal.session.Session;
import dev.flinkdelta.table.internal.sql.RowsResult;
import dev.flinkdelta.table.internal.sql.Statement;
import dev.flinkdelta.table.internal.sql.Tokens;
import java.util.List;
import java.util.Optional;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;

/** {@code CONVERT TO DELTA parquet.`/path` PARTITIONED BY (day DATE)}. */
final class ConvertStatement implements Statement {
  static final String FROM_ICEBERG =
      "Read an Iceberg table through Iceberg's Flink connector, and copy its rows with CREATE TABLE t AS SELECT.";

  @Override
  public Optional<TableResult> tryExecute(Tokens sql, TableEnvironment env) {
    if (!sql.accept("CONVERT TO DELTA")) {
      return Optional.empty();
    }
    sql.usage("CONVERT TO DELTA parquet.`/path` [NO STATISTICS] [PARTITIONED BY (name type, ...)]");
    if (sql.sees("iceberg .")) {
      throw new DeltaException("CONVERT TO DELTA takes only Parquet files. " + FROM_ICEBERG);
    }
    TableRef folder = PathCatalog.locate(env, sql.accept("parquet .") ? sql.name() : sql.string());
    boolean statistics = !sql.accept("NO STATISTICS");
    StructType partitions =
        sql.accept("PARTITIONED BY")
            ? TypeSyntax.readColumns(sql.parenthesized())
            : StructType.of();
    sql.expectEnd();
    return Optional.of(
        RowsResult.of(
            TypeSyntax.parse(ConvertToDelta.RESULT_TYPE),
            List.of(ConvertToDelta.run(Session.of(env), folder, partitions, statistics))));
  }
}
