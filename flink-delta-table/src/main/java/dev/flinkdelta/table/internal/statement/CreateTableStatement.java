package dev.flinkdelta.table.internal.statement;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.table.internal.dialect.Dialect;
import dev.flinkdelta.table.internal.flink.AddedJars;
import dev.flinkdelta.table.internal.flink.FlinkTexts;
import dev.flinkdelta.table.internal.option.DeclaredOptions;
import dev.flinkdelta.table.internal.session.DeltaCatalog;
import dev.flinkdelta.table.internal.session.FlinkTables;
import dev.flinkdelta.table.internal.session.PathCatalog;
import dev.flinkdelta.table.internal.session.Session;
import dev.flinkdelta.table.internal.sql.RowsResult;
import dev.flinkdelta.table.internal.sql.SqlText;
import dev.flinkdelta.table.internal.sql.Statement;
import dev.flinkdelta.table.internal.sql.Tokens;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.table.api.config.TableConfigOptions;
import org.apache.flink.table.catalog.ObjectIdentifier;

/**
 * CREATE and REPLACE TABLE for Delta tables. It takes Spark's clauses, makes the forms with a query
 * atomic, and adds REPLACE without a query, which Flink lacks.
 */
final class CreateTableStatement implements Statement {
  private static final ConfigOption<Boolean> ATOMIC =
      TableConfigOptions.TABLE_RTAS_CTAS_ATOMICITY_ENABLED;

  @Override
  public Optional<TableResult> tryExecute(Tokens sql, TableEnvironment env) {
    String verb = verb(sql);
    boolean ifNotExists = sql.accept("IF NOT EXISTS");
    if (verb.isEmpty() || !sql.peek().isName()) {
      return Optional.empty();
    }
    List<String> name = sql.qualifiedName();
    CreateTableSyntax table = CreateTableSyntax.read(sql).orElse(null);
    ObjectIdentifier id = FlinkTables.qualify(env, name);
    Optional<DeltaCatalog> catalog = FlinkTables.deltaCatalog(env, id.getCatalogName());
    if (table == null || (catalog.isEmpty() && !table.namesDelta())) {
      return Optional.empty();
    }
    String clauses = table.toFlink();
    if (verb.contains("REPLACE") && !table.isFromQuery()) {
      replace(env, catalog, id, clauses, verb.startsWith("CREATE"));
      return Optional.of(RowsResult.ok());
    }
    boolean exists =
        table.isFromQuery()
            && catalog
                .map(c -> c.tableExists(id.toObjectPath()))
                .orElseGet(() -> FlinkTables.exists(env, name));
    if (exists && ifNotExists) {
      // Flink would run the query, and add its rows to the table that is there.
      return Optional.of(RowsResult.ok());
    }
    // A stream needs its table at once. To replace one, Flink's other way is to drop it first.
    boolean atomic =
        catalog.isPresent()
            && ((exists && verb.contains("REPLACE"))
                || (!Session.of(env).isStreaming()
                    && env.getConfig().getOptional(ATOMIC).orElse(true)));
    // Without Flink's staging, the catalog still keeps the old table until the new one commits.
    boolean staged = atomic && AddedJars.allowStaging();
    // A stream that is submitted again must find its table, so only its REPLACE is refused.
    if (table.isFromQuery()
        && (verb.contains("REPLACE") ? !atomic : !staged && !Session.of(env).isStreaming())) {
      requireNoTableYet(env, id, table.options());
    }
    String statement =
        verb + (ifNotExists ? " IF NOT EXISTS " : " ") + SqlText.qualifiedName(name) + clauses;
    try {
      return Optional.of(execute(env, statement, staged));
    } catch (Exception e) {
      // Flink's parser throws a checked exception here, without declaring it.
      if (!FlinkTexts.isClauseRefusedWithQuery(e)) {
        throw e;
      }
      throw new DeltaException(
          "Cannot make %s from a query on this release of Flink: %s Declare the table without the query, then fill it with INSERT."
              .formatted(id.asSummaryString(), e.getMessage()),
          e);
    }
  }

  /** Flink's plain way is to declare the table and INSERT INTO it, which keeps the old rows. */
  private static void requireNoTableYet(
      TableEnvironment env, ObjectIdentifier id, Map<String, String> options) {
    String path = DeclaredOptions.pathIn(options).orElse(null);
    if (path == null) {
      return;
    }
    TableRef target =
        FlinkTables.deltaCatalog(env, id.getCatalogName())
            .map(catalog -> catalog.locateFor(id.toObjectPath(), path))
            .orElseGet(() -> PathCatalog.locate(env, path))
            .withFsOptions(TableRef.of(path, options).fsOptions());
    if (target.log().exists()) {
      throw new DeltaException(
          "Cannot fill %s from a query: it already holds a Delta table, whose rows would stay. Use INSERT, or in batch mode CREATE OR REPLACE TABLE delta.%s AS ..."
              .formatted(target, SqlText.name(target.toString())));
    }
  }

  private static String verb(Tokens sql) {
    if (sql.accept("CREATE TABLE", "CREATE EXTERNAL TABLE")) {
      return "CREATE TABLE";
    }
    for (String verb :
        List.of("CREATE TEMPORARY TABLE", "CREATE OR REPLACE TABLE", "REPLACE TABLE")) {
      if (sql.accept(verb)) {
        return verb;
      }
    }
    return "";
  }

  private static TableResult execute(TableEnvironment env, String statement, boolean atomic) {
    Configuration own = env.getConfig().getConfiguration();
    Optional<Boolean> before = own.getOptional(ATOMIC);
    own.set(ATOMIC, atomic);
    try (Dialect dialect = new Dialect(env)) {
      return CheckedInsert.create(env, dialect.statement(statement));
    } finally {
      before.ifPresentOrElse(value -> own.set(ATOMIC, value), () -> own.removeConfig(ATOMIC));
    }
  }

  /** Has Flink resolve the declaration as a temporary table, and hands that to the catalog. */
  private static void replace(
      TableEnvironment env,
      Optional<DeltaCatalog> catalog,
      ObjectIdentifier id,
      String clauses,
      boolean orCreate) {
    if (catalog.isEmpty()) {
      throw new DeltaException(
          "Cannot replace " + id.asSummaryString() + ": its catalog is not a Delta catalog.");
    }
    List<String> scratch = List.of("replacement_" + UUID.randomUUID());
    Dialect.execute(env, "CREATE TEMPORARY TABLE " + SqlText.qualifiedName(scratch) + clauses);
    try {
      catalog.get().replaceTable(id.toObjectPath(), FlinkTables.temporary(env, scratch), orCreate);
    } finally {
      env.dropTemporaryTable(SqlText.qualifiedName(scratch));
    }
  }
}
