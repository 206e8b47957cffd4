package dev.flinkdelta.table.internal.session;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.log.DeltaLog;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.table.internal.option.DeclaredOptions;
import dev.flinkdelta.table.internal.option.UnityDeclaration;
import dev.flinkdelta.table.internal.sql.SqlText;
import dev.flinkdelta.table.internal.sql.Tokens;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.catalog.ResolvedCatalogBaseTable;
import org.apache.flink.table.catalog.ResolvedCatalogMaterializedTable;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.catalog.ResolvedSchema;

/**
 * The Delta table that a name stands for in a session: one in a Delta catalog, {@code
 * delta.`/path`}, or one declared with {@code 'connector' = 'delta'} anywhere.
 *
 * @param name the name in all three parts, under which Flink finds the table
 * @param schema the schema that Flink sees
 * @param options the options that Flink sees, to carry over into another declaration
 * @param followsLog whether a Delta catalog takes the schema from the log
 */
public record NamedTable(
    List<String> name,
    TableRef ref,
    ResolvedSchema schema,
    Map<String, String> options,
    boolean followsLog) {

  /** Finds the table, or fails with the reason that the name is not one. */
  public static NamedTable resolve(TableEnvironment env, List<String> name) {
    return find(env, name).orElseThrow(() -> absent(env, name));
  }

  /** Returns the reason that {@link #find} finds nothing. */
  public static DeltaException absent(TableEnvironment env, List<String> name) {
    String shown = FlinkTables.qualify(env, name).asSummaryString();
    return new DeltaException(
        FlinkTables.exists(env, PathCatalog.qualify(env, name))
            ? shown
                + " is not a Delta table that this can be applied to. Name a table itself, not a"
                + " view, a version, a system table or another connector's table."
            : PathCatalog.isPath(name.subList(Math.max(0, name.size() - 2), name.size()))
                ? "There is no Delta table at " + name.get(name.size() - 1) + ". Check the path."
                : "There is no table " + shown + ". SHOW TABLES lists those that exist.");
  }

  /** Finds the table, if the name is that of a Delta table at its latest version. */
  public static Optional<NamedTable> find(TableEnvironment env, List<String> typed) {
    List<String> name = FlinkTables.qualify(env, PathCatalog.qualify(env, typed)).toList();
    ResolvedCatalogBaseTable<?> found = FlinkTables.find(env, name).orElse(null);
    if (found instanceof ResolvedCatalogMaterializedTable materialized
        && materialized.getOptions() instanceof CatalogedOptions options) {
      return Optional.of(
          new NamedTable(name, options.table(), materialized.getResolvedSchema(), options, true));
    }
    if (!(found instanceof ResolvedCatalogTable table)) {
      return Optional.empty();
    }
    ResolvedSchema schema = table.getResolvedSchema();
    Map<String, String> options = table.getOptions();
    if (table.getOrigin() instanceof CatalogedTable cataloged) {
      return cataloged.isReadOnly()
          ? Optional.empty()
          : Optional.of(
              new NamedTable(name, cataloged.ref(), schema, options, cataloged.followsLog()));
    }
    return DeclaredOptions.CONNECTOR.equals(options.get("connector"))
        ? Optional.of(
            new NamedTable(
                name,
                DeclaredOptions.locate(options),
                schema,
                UnityDeclaration.strip(options),
                false))
        : Optional.empty();
  }

  /** Parses a name that came as text. Text with a slash and no backtick is a path. */
  public static List<String> parseName(String text) {
    if (text.contains("/") && !text.contains("`")) {
      return List.of(PathCatalog.DATABASE, text);
    }
    Tokens tokens = Tokens.of(text).usage("a name such as db.events, or a path");
    List<String> name = tokens.tableName();
    tokens.expectEnd();
    return name;
  }

  /** Returns the name, quoted for use in SQL. */
  public String sqlName() {
    return SqlText.qualifiedName(name);
  }

  /**
   * Returns the quoted name with a suffix such as {@code @v3} or {@code $history}, which may be
   * empty. It leads to the schema in the log, whatever this name declares.
   */
  public String sqlName(TableEnvironment env, String suffix) {
    List<String> parts = followsLog ? name : PathCatalog.nameOf(env, ref);
    return SqlText.qualifiedName(List.of(parts.get(0), parts.get(1), parts.get(2) + suffix));
  }

  public DeltaLog log() {
    return ref.log();
  }

  public Snapshot latest() {
    return log().latest();
  }

  @Override
  public String toString() {
    return String.join(".", name);
  }
}
