package dev.flinkdelta.table.testing;

import dev.flinkdelta.format.testing.TestCluster;
import dev.flinkdelta.table.DeltaSql;
import dev.flinkdelta.table.internal.session.Failures;
import dev.flinkdelta.table.internal.session.Session;
import dev.flinkdelta.table.internal.sql.SqlText;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.types.Row;
import org.apache.flink.util.CloseableIterator;

/**
 * A SQL session on the shared test cluster, in UTC. Statements go through {@link DeltaSql}, and a
 * failed job throws the {@code DeltaException} that caused it. Rows are text such as {@code 1, a}.
 */
public final class SqlSession {
  private final TableEnvironment env;

  private SqlSession(Configuration config) {
    TestCluster.install();
    config.setString("restart-strategy.type", "none");
    config.setString("parallelism.default", String.valueOf(TestCluster.PARALLELISM));
    env =
        TableEnvironment.create(
            EnvironmentSettings.newInstance().withConfiguration(config).build());
    set("table.local-time-zone", "UTC");
  }

  public static SqlSession batch() {
    Configuration config = new Configuration();
    config.setString("execution.runtime-mode", "batch");
    return new SqlSession(config);
  }

  /** Returns a streaming session that takes a checkpoint every 50 ms. */
  public static SqlSession streaming() {
    Configuration config = new Configuration();
    config.setString("execution.checkpointing.interval", "50ms");
    return new SqlSession(config);
  }

  /** Makes the Delta catalog {@code lake} current. Its table {@code t} is {@code warehouse/t}. */
  public SqlSession withCatalog(Path warehouse) {
    return run(
        "CREATE CATALOG lake WITH ('type' = 'delta', 'warehouse' = " + literal(warehouse) + ")",
        "USE CATALOG lake");
  }

  public SqlSession set(String key, String value) {
    env.getConfig().set(key, value);
    return this;
  }

  public TableEnvironment env() {
    return env;
  }

  /** Runs the statements, each to its end. */
  public SqlSession run(String... statements) {
    for (String statement : statements) {
      try {
        start(statement).await();
      } catch (ExecutionException | InterruptedException e) {
        throw Failures.unwrap(e);
      }
    }
    return this;
  }

  /** Submits a statement and does not wait for its job. */
  public TableResult start(String statement) {
    return DeltaSql.execute(env, statement);
  }

  public List<Row> rows(String statement) {
    return Session.drain(start(statement).collect());
  }

  public List<String> query(String statement) {
    return rows(statement).stream().map(SqlSession::text).toList();
  }

  /** Waits for the next rows of a running query. */
  public static List<String> take(CloseableIterator<Row> rows, int count) {
    List<String> taken = new ArrayList<>();
    while (taken.size() < count && rows.hasNext()) {
      taken.add(text(rows.next()));
    }
    return taken;
  }

  /** Returns the WITH clause of a Delta table at the path, with more options as keys and values. */
  public static String with(Path table, String... options) {
    StringBuilder clause = new StringBuilder(" WITH ('connector' = 'delta', 'table-path' = ");
    clause.append(literal(table));
    for (int i = 0; i < options.length; i += 2) {
      clause.append(", " + SqlText.string(options[i]) + " = " + SqlText.string(options[i + 1]));
    }
    return clause + ")";
  }

  /** Returns {@code delta.`path`}. */
  public static String name(Path table) {
    return "delta." + SqlText.name(table.toString());
  }

  public static String literal(Path path) {
    return SqlText.string(path.toString());
  }

  public static String text(Row row) {
    return IntStream.range(0, row.getArity())
        .mapToObj(i -> text(row.getField(i)))
        .collect(Collectors.joining(", "));
  }

  private static String text(Object value) {
    if (value instanceof Row nested) {
      return "(" + text(nested) + ")";
    }
    if (value instanceof Object[] array) {
      return Arrays.stream(array).map(e -> text(e)).toList().toString();
    }
    return value instanceof byte[] bytes ? Arrays.toString(bytes) : String.valueOf(value);
  }
}
