package dev.flinkdelta.cli.internal.session;

import dev.flinkdelta.cli.internal.cluster.EmbeddedCluster;
import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.table.DeltaSql;
import dev.flinkdelta.table.internal.sql.RowsResult;
import dev.flinkdelta.table.internal.sql.SqlText;
import dev.flinkdelta.table.internal.sql.Token;
import dev.flinkdelta.table.internal.sql.Tokens;
import java.io.IOException;
import java.time.ZoneId;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.table.api.config.TableConfigOptions;
import org.apache.flink.types.Row;

/** The state that statements share: settings, catalogs and temporary objects. */
public final class SqlSession implements AutoCloseable {
  /** The setting that names the checkpoint or savepoint from which a job starts. */
  public static final String RECOVERY_PATH = "execution.state-recovery.path";

  private static final String CATALOG = "flink_delta";

  private final EmbeddedCluster cluster;
  private final Environments environments;
  private Settings settings;
  private TableEnvironment env;

  /** Opens a session in batch mode, whose current catalog is a Delta catalog with these options. */
  public SqlSession(EmbeddedCluster cluster, Map<String, String> catalog) {
    this.cluster = cluster;
    environments = new Environments(cluster);
    settings = new Settings(cluster.scratch().resolve("checkpoints"));
    env = environments.create(settings.toConfiguration());
    Map<String, String> options = new TreeMap<>(catalog);
    options.putIfAbsent("type", "delta");
    DeltaSql.execute(
        env,
        options.entrySet().stream()
            .map(e -> SqlText.string(e.getKey()) + " = " + SqlText.string(e.getValue()))
            .collect(Collectors.joining(", ", "CREATE CATALOG " + CATALOG + " WITH (", ")")));
    env.useCatalog(CATALOG);
  }

  /** Runs a statement. A query or an INSERT returns once its job is submitted. */
  public TableResult execute(String statement) {
    Tokens sql = Tokens.of(statement);
    if (sql.accept("SET")) {
      return set(sql.usage("SET 'key' = 'value'"));
    }
    if (sql.accept("RESET")) {
      sql.usage("RESET ['key']");
      return apply(sql.atEnd() ? settings.defaults() : settings.without(text(sql)));
    }
    refuseJobStatement(sql);
    return DeltaSql.execute(env, statement);
  }

  private static void refuseJobStatement(Tokens sql) {
    boolean describesJob =
        (sql.accept("DESCRIBE JOB") || sql.accept("DESC JOB"))
            && sql.peek().kind() == Token.Kind.STRING;
    if (describesJob || sql.sees("SHOW JOBS", "STOP JOB")) {
      throw new DeltaException(
          "This command runs one job at a time and waits for it, so there is no job to show or stop. Ctrl-C stops the running statement. For jobs on a cluster, use Flink's SQL client.");
    }
  }

  /** Tells whether a stream that is cancelled or fails can be resumed from its last checkpoint. */
  public boolean keepsCheckpoints() {
    return settings.keepsCheckpoints();
  }

  /** Resets the recovery path, under its present name and its older one. */
  public void resetRecoveryPath() {
    var unused = apply(settings.without(RECOVERY_PATH).without("execution.savepoint.path"));
  }

  public EmbeddedCluster cluster() {
    return cluster;
  }

  public TableEnvironment env() {
    return env;
  }

  public boolean isStreaming() {
    return settings.isStreaming();
  }

  public ZoneId zone() {
    return env.getConfig().getLocalTimeZone();
  }

  private TableResult set(Tokens sql) {
    if (sql.accept("TIME ZONE")) {
      return apply(settings.with(TableConfigOptions.LOCAL_TIME_ZONE.key(), text(sql)));
    }
    Map<String, String> listing = settings.listing();
    if (!sql.atEnd()) {
      String key = text(sql.until("="));
      if (sql.accept("=")) {
        return apply(settings.with(key, text(sql)));
      }
      if (key.chars().anyMatch(Character::isWhitespace)) {
        throw sql.expected("=");
      }
      listing.keySet().removeIf(other -> !other.equals(key));
    }
    return RowsResult.of(
        DataTypes.ROW(
            DataTypes.FIELD("key", DataTypes.STRING()),
            DataTypes.FIELD("value", DataTypes.STRING())),
        listing.entrySet().stream().map(e -> Row.of(e.getKey(), e.getValue())).toList());
  }

  /** Reads a key or a value, which may go without quotes as in Flink's and Spark's clients. */
  private static String text(Tokens sql) {
    if (sql.peek().kind() != Token.Kind.STRING) {
      return sql.expression().replaceAll("\\p{Zs}", " ");
    }
    String text = sql.string();
    sql.expectEnd();
    return text;
  }

  private TableResult apply(Settings next) {
    try {
      env = environments.create(next.toConfiguration());
      var unused = zone();
    } catch (RuntimeException refused) {
      env = environments.create(settings.toConfiguration());
      throw refused;
    }
    settings = next;
    return RowsResult.ok();
  }

  @Override
  public void close() throws IOException {
    environments.close();
  }
}
