package dev.flinkdelta.table;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.schema.ClusterBy;
import dev.flinkdelta.table.internal.option.DeclaredOptions;
import dev.flinkdelta.table.internal.session.Failures;
import dev.flinkdelta.table.internal.session.FlinkTables;
import dev.flinkdelta.table.internal.session.NamedTable;
import dev.flinkdelta.table.internal.session.PathCatalog;
import dev.flinkdelta.table.internal.sql.SqlText;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.annotation.Public;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.TableDescriptor;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.types.DataType;
import org.jspecify.annotations.Nullable;

/**
 * Describes a table to create: by its name in a Delta catalog, by its location, or by both.
 *
 * <pre>{@code
 * DeltaTable events = DeltaTable.createIfNotExists(tableEnv)
 *     .location("/data/events")
 *     .addColumn("id", "BIGINT NOT NULL")
 *     .addColumn("dt", DataTypes.DATE())
 *     .partitionedBy("dt")
 *     .property("delta.enableChangeDataFeed", "true")
 *     .execute();
 * }</pre>
 */
@Public
public final class DeltaTableBuilder {
  private final TableEnvironment env;
  private final Schema.Builder schema = Schema.newBuilder();
  private final Map<String, String> properties = new LinkedHashMap<>();
  private List<String> partitionColumns = List.of();
  private @Nullable String name;
  private @Nullable String location;
  private @Nullable String comment;

  DeltaTableBuilder(TableEnvironment env) {
    this.env = env;
  }

  /**
   * Sets the table's name. Outside a Delta catalog, the table needs a {@link #location} too.
   *
   * @param name the name as SQL spells it, such as {@code db.events}
   * @return this builder
   */
  public DeltaTableBuilder tableName(String name) {
    this.name = name;
    return this;
  }

  /**
   * Sets the folder. Without one, the table is kept in the catalog's warehouse.
   *
   * @param path the table's folder or URI, such as {@code s3://lake/events}
   * @return this builder
   */
  public DeltaTableBuilder location(String path) {
    this.location = path;
    return this;
  }

  /**
   * Adds a column after those added so far.
   *
   * @param column the column's name
   * @param type its type, such as {@code DataTypes.BIGINT().notNull()}
   * @return this builder
   */
  public DeltaTableBuilder addColumn(String column, DataType type) {
    schema.column(column, type);
    return this;
  }

  /**
   * Adds a column with a type in SQL, such as {@code DECIMAL(12, 2) NOT NULL}.
   *
   * @param column the column's name
   * @param type its type as CREATE TABLE spells it
   * @return this builder
   * @throws DeltaException if the text is not a type
   */
  public DeltaTableBuilder addColumn(String column, String type) {
    return addColumn(column, DeltaColumnBuilder.parseType(column, type));
  }

  /**
   * Adds a column that may have a comment, a default or generated values.
   *
   * @param column what {@link DeltaTable#columnBuilder} has started
   * @return this builder
   * @throws DeltaException if the column has no type
   */
  public DeltaTableBuilder addColumn(DeltaColumnBuilder column) {
    column.addTo(schema, properties);
    return this;
  }

  /**
   * Adds a schema's columns, with their comments, its primary key and its watermark.
   *
   * @param columns the schema to copy from
   * @return this builder
   */
  public DeltaTableBuilder addColumns(Schema columns) {
    schema.fromSchema(columns);
    return this;
  }

  /**
   * Partitions the table. A second call replaces the columns of the first.
   *
   * @param columns names of the table's columns, from the outermost folder inwards
   * @return this builder
   */
  public DeltaTableBuilder partitionedBy(String... columns) {
    partitionColumns = List.of(columns);
    return this;
  }

  /**
   * Clusters the table, in place of partitioning it. OPTIMIZE then keeps rows with similar values
   * together, so that a filter on any of these columns skips most files.
   *
   * @param columns up to four columns, or fields such as {@code address.city}. A name that holds a
   *     dot or a comma needs backticks.
   * @return this builder
   */
  public DeltaTableBuilder clusterBy(String... columns) {
    return property(ClusterBy.KEY, String.join(", ", columns));
  }

  /**
   * Sets the table's description.
   *
   * @param text the description, as a COMMENT clause would give it
   * @return this builder
   */
  public DeltaTableBuilder comment(String text) {
    comment = text;
    return this;
  }

  /**
   * Sets anything that a WITH clause takes: a property, an option or an {@code fs.*} option.
   *
   * @param key the name, such as {@code delta.appendOnly}
   * @param value the value as text
   * @return this builder
   */
  public DeltaTableBuilder property(String key, String value) {
    properties.put(key, value);
    return this;
  }

  /**
   * Creates the table as version 0, and opens it. A table that exists is left as it is.
   *
   * @return the table, whether it is new or not
   * @throws DeltaException if there is neither a location nor a name in a Delta catalog, or Delta
   *     does not allow a column or property
   */
  public DeltaTable execute() {
    TableDescriptor.Builder table =
        TableDescriptor.forConnector(DeclaredOptions.CONNECTOR)
            .schema(schema.build())
            .partitionedBy(partitionColumns.toArray(String[]::new))
            .comment(comment);
    properties.forEach(table::option);
    List<String> parts = name == null ? List.of() : NamedTable.parseName(name);
    boolean inDeltaCatalog =
        !parts.isEmpty()
            && FlinkTables.deltaCatalog(env, FlinkTables.qualify(env, parts).getCatalogName())
                .isPresent();
    if (location != null) {
      table.option("table-path", location);
    }
    if (inDeltaCatalog) {
      return create(parts, table.build());
    } else if (location == null) {
      throw new DeltaException(
          "The new table needs a location(...), or a tableName(...) in a Delta catalog.");
    }
    // Other catalogs only keep the declaration, so the table itself is created by its path.
    DeltaTable created =
        create(PathCatalog.nameOf(env, TableRef.of(location, properties)), table.build());
    return parts.isEmpty() ? created : create(parts, table.build());
  }

  private DeltaTable create(List<String> parts, TableDescriptor table) {
    String quoted = SqlText.qualifiedName(parts);
    // Flink 1.20's createTable cannot be told to ignore a table that exists.
    if (!FlinkTables.exists(env, parts)) {
      try {
        env.createTable(quoted, table);
      } catch (RuntimeException e) {
        if (!FlinkTables.exists(env, parts)) {
          throw Failures.unwrap(e);
        }
      }
    }
    return DeltaTable.forName(env, quoted);
  }
}
