package dev.flinkdelta.table.internal.statement;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.rows.internal.options.DeltaOptions;
import dev.flinkdelta.table.internal.clone.CloneCommand;
import dev.flinkdelta.table.internal.clone.CloneSource;
import dev.flinkdelta.table.internal.command.PointInTime;
import dev.flinkdelta.table.internal.definition.TypeSyntax;
import dev.flinkdelta.table.internal.session.FlinkTables;
import dev.flinkdelta.table.internal.session.NamedTable;
import dev.flinkdelta.table.internal.session.PathCatalog;
import dev.flinkdelta.table.internal.session.Session;
import dev.flinkdelta.table.internal.sql.Statement;
import dev.flinkdelta.table.internal.sql.Tokens;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;
import org.jspecify.annotations.Nullable;

/**
 * {@code CREATE TABLE t SHALLOW CLONE s VERSION AS OF 3}. As in Databricks, a plain CLONE is deep.
 */
final class CloneStatement implements Statement {
  private static final String[] CLONE = {"SHALLOW CLONE", "DEEP CLONE", "CLONE"};

  @Override
  public Optional<TableResult> tryExecute(Tokens sql, TableEnvironment env) {
    boolean mustExist = sql.sees("REPLACE");
    boolean replaces = sql.accept("CREATE OR REPLACE TABLE", "REPLACE TABLE");
    if (!replaces && !sql.accept("CREATE TABLE")) {
      return Optional.empty();
    }
    boolean ifNotExists = sql.accept("IF NOT EXISTS");
    List<String> name = sql.peek().isName() ? sql.qualifiedName() : List.of();
    boolean shallow = sql.sees("SHALLOW");
    if (name.isEmpty() || !sql.accept(CLONE)) {
      return Optional.empty();
    }
    sql.usage(
        "CREATE [OR REPLACE] TABLE [IF NOT EXISTS] t [SHALLOW | DEEP] CLONE s [VERSION AS OF n | TIMESTAMP AS OF 'time'] [TBLPROPERTIES (...)] [LOCATION 'path']");
    if (replaces && ifNotExists) {
      throw new DeltaException("REPLACE and IF NOT EXISTS contradict each other. Leave one out.");
    } else if (mustExist && !FlinkTables.exists(env, name)) {
      throw new DeltaException(
          "There is no %s to replace. Use CREATE OR REPLACE TABLE."
              .formatted(name.get(name.size() - 1)));
    }
    if (sql.sees("iceberg .") && sql.peek(2).value().contains("/")) {
      throw new DeltaException(
          "CLONE takes only a Delta table or Parquet files. " + ConvertStatement.FROM_ICEBERG);
    }
    Supplier<CloneSource> source =
        sql.sees("parquet .") && sql.peek(2).value().contains("/")
            ? parquet(sql, env)
            : delta(sql, env);
    Map<String, String> properties = new LinkedHashMap<>();
    while (!sql.atEnd()) {
      if (sql.accept("LOCATION")) {
        properties.put(DeltaOptions.TABLE_PATH.key(), sql.string());
      } else {
        sql.expect("TBLPROPERTIES", "WITH", "LOCATION");
        properties.putAll(PropertySyntax.read(sql));
      }
    }
    CloneCommand.IfExists ifExists =
        replaces
            ? CloneCommand.IfExists.REPLACE
            : ifNotExists ? CloneCommand.IfExists.IGNORE : CloneCommand.IfExists.FAIL;
    return Optional.of(new CloneCommand(shallow, ifExists, properties).execute(env, name, source));
  }

  private static Supplier<CloneSource> delta(Tokens sql, TableEnvironment env) {
    List<String> name = sql.tableName();
    PointInTime point = point(sql, env);
    return () -> CloneSource.of(NamedTable.resolve(env, name), point);
  }

  private static @Nullable PointInTime point(Tokens sql, TableEnvironment env) {
    if (sql.sees("@") && sql.peek(1).value().matches("[vV][0-9]{1,18}")) {
      sql.next();
      return new PointInTime.Version(Long.parseLong(sql.next().value().substring(1)));
    }
    return TimeTravelSyntax.isNext(sql) ? TimeTravelSyntax.read(sql, Session.of(env)) : null;
  }

  private static Supplier<CloneSource> parquet(Tokens sql, TableEnvironment env) {
    sql.expect("parquet .");
    TableRef folder = PathCatalog.locate(env, sql.name());
    StructType partitions =
        sql.accept("PARTITIONED BY")
            ? TypeSyntax.readColumns(sql.parenthesized())
            : StructType.of();
    return () -> CloneSource.ofParquet(Session.of(env), folder, partitions);
  }
}
