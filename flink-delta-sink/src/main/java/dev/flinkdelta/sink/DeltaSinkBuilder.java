package dev.flinkdelta.sink;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.metastore.Entry;
import dev.flinkdelta.core.internal.metastore.TableName;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.rows.internal.index.PrimaryKeys;
import dev.flinkdelta.rows.internal.options.DeltaOptions;
import dev.flinkdelta.rows.internal.options.MirrorOptions;
import dev.flinkdelta.rows.internal.options.NameOptions;
import dev.flinkdelta.rows.internal.options.ValidatedOptions;
import dev.flinkdelta.sink.internal.SinkTopology;
import dev.flinkdelta.sink.internal.change.ChangeDecoder;
import dev.flinkdelta.sink.internal.mirror.MirrorSinks;
import dev.flinkdelta.sink.internal.plan.SinkSpec;
import dev.flinkdelta.sink.internal.plan.TableCreation;
import dev.flinkdelta.sink.internal.plan.TableRules;
import dev.flinkdelta.sink.internal.plan.WriteModes;
import dev.flinkdelta.sink.internal.write.RoutedInput;
import dev.flinkdelta.sink.internal.write.RowInput;
import dev.flinkdelta.sink.internal.write.SinkInput;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.annotation.Public;
import org.jspecify.annotations.Nullable;

/**
 * Configures a {@link DeltaSink}, whose static methods give a builder.
 *
 * <pre>{@code
 * DeltaSink<RowData> sink = DeltaSink.forRowData("s3://lake/orders", rowType)
 *     .primaryKey("id")
 *     .option("delta.enableChangeDataFeed", "true")
 *     .build();
 * changes.sinkTo(sink).uid("orders");
 * }</pre>
 *
 * <p>{@link #build} checks the options. Whether the job fits an existing table is checked later,
 * when Flink builds the job graph, or for a routed table when it gets its first record.
 *
 * @param <T> the records of the stream
 */
@Public
public final class DeltaSinkBuilder<T> {
  private final String path;
  private final StructType schema;

  /** Exactly one of these two is set. */
  private final @Nullable SinkInput<T> input;

  private final @Nullable ChangeDecoder<T> changes;
  private final Map<String, String> options = new HashMap<>();
  private List<String> partitionColumns = List.of();
  private DeltaSink.@Nullable Router<T> router;
  private List<String> primaryKey = List.of();
  private @Nullable Map<String, String> catalog;
  private boolean overwrite;
  private boolean upsert;

  DeltaSinkBuilder(String path, StructType schema, SinkInput<T> input) {
    this.path = path;
    this.schema = schema;
    this.input = input;
    this.changes = null;
  }

  DeltaSinkBuilder(String path, ChangeDecoder<T> changes) {
    this.path = path;
    this.schema = StructType.of();
    this.input = null;
    this.changes = changes;
  }

  /**
   * Takes the table from a catalog, so that the path is a name such as {@code sales.orders}. The
   * options that the table was created with apply, unless this builder sets them. For {@code
   * forRowData}, {@link #build} creates a missing table; the other sinks need one that exists.
   *
   * <p>With {@link #routeBy} or {@code forDebezium}, the path names the database of all tables,
   * which are created as they are needed. For {@code forDebezium} it may be {@code *}, which keeps
   * the names of the source's databases.
   *
   * @param catalogOptions the options of {@code CREATE CATALOG}
   * @return this builder
   */
  public DeltaSinkBuilder<T> catalog(Map<String, String> catalogOptions) {
    catalog = Map.copyOf(catalogOptions);
    return this;
  }

  /**
   * Partitions a new table. An existing one must be partitioned the same way. Without this call,
   * the sink follows the table's partitioning.
   *
   * @param columns the partition columns, from the outermost folder inwards
   * @return this builder
   */
  public DeltaSinkBuilder<T> partitionBy(String... columns) {
    partitionColumns = List.of(columns);
    return this;
  }

  /**
   * Makes the sink keep one row for each value of these columns. An {@code INSERT} or {@code
   * UPDATE_AFTER} replaces its key's row, and a {@code DELETE} or {@code UPDATE_BEFORE} removes it.
   * A table that was created with a key needs no such call, and accepts no other key.
   *
   * <p>A JSON or Avro record replaces its key's row. With {@link #routeBy} this is the key of every
   * table, and with {@code forDebezium} that of each table whose records tell none.
   *
   * @param columns the key's columns; a row with NULL in one of them is a bad row
   * @return this builder
   */
  public DeltaSinkBuilder<T> primaryKey(String... columns) {
    primaryKey = List.of(columns);
    return this;
  }

  /**
   * Lets a sink with {@link #routeBy} write to existing tables that have primary keys, by shuffling
   * each record by the key of its table. A sink that names keys itself needs no such call, nor does
   * one without routing.
   *
   * @return this builder
   */
  public DeltaSinkBuilder<T> upsert() {
    upsert = true;
    return this;
  }

  /**
   * Sets an option under its name in SQL, an {@code fs.*} option of the file system, or a {@code
   * delta.*} property of a new table. The properties of an existing table do not change.
   *
   * @param key the name, such as {@code mergeSchema}
   * @param value the value as text
   * @return this builder
   */
  public DeltaSinkBuilder<T> option(String key, String value) {
    options.put(key, value);
    return this;
  }

  /**
   * Sets several options, as {@link #option} does.
   *
   * @param more the values by name, which are added to those set so far
   * @return this builder
   */
  public DeltaSinkBuilder<T> options(Map<String, String> more) {
    options.putAll(more);
    return this;
  }

  /**
   * Replaces the table's rows with those of a bounded stream, in one commit at its end. The options
   * {@code replaceWhere} and {@code partitionOverwriteMode} narrow what is replaced.
   *
   * <p>Only a sink from {@code forRowData} without {@link #routeBy} can overwrite.
   *
   * @return this builder
   */
  public DeltaSinkBuilder<T> overwrite() {
    overwrite = true;
    return this;
  }

  /**
   * Makes the path a folder of tables, and sends each record to the one that a function names. The
   * sink creates a table that is missing. Each table has its own commits.
   *
   * <pre>{@code
   * DeltaSink.forRowData("s3://lake/tenants", rowType)
   *     .routeBy(row -> row.getString(0).toString())
   *     .build();
   * }</pre>
   *
   * <p>A name starts with a letter or digit, and has at most 80 letters, digits, underscores, dots
   * and hyphens. A record is a bad row if its name does not, or if its table would take a writer
   * past {@code sink.max-tables}.
   *
   * @param function gives the name of each record's table
   * @return this builder
   */
  public DeltaSinkBuilder<T> routeBy(DeltaSink.Router<T> function) {
    router = function;
    return this;
  }

  /**
   * Checks the options, and makes the sink. Without a {@link #catalog}, this changes no table.
   *
   * @return the sink, for {@code DataStream.sinkTo}
   * @throws DeltaException if an option is unknown or has a wrong value, two settings exclude each
   *     other, or the catalog refuses
   */
  public DeltaSink<T> build() {
    ValidatedOptions checked = ValidatedOptions.of(options);
    if (catalog == null || router != null || changes != null) {
      return build(TableRef.of(path, checked.fsOptions()), checked);
    }
    TableName name = new TableName(catalog, path, checked.fsOptions());
    Entry.Table named =
        input instanceof RowInput
            ? name.find().orElseGet(() -> create(name, checked))
            : name.require();
    return build(named.table(), ValidatedOptions.of(NameOptions.under(options, named)));
  }

  private Entry.Table create(TableName name, ValidatedOptions checked) {
    return name.create(
        place -> {
          // A sink that is refused must leave no table behind.
          var unused = build(place.table(), checked);
          TableCreation.atReservedPlace(name, place, definition(checked));
        });
  }

  private Metadata definition(ValidatedOptions checked) {
    return PrimaryKeys.define(
        Metadata.create(schema, partitionColumns, checked.tableProperties()), primaryKey);
  }

  private DeltaSink<T> build(TableRef table, ValidatedOptions checked) {
    if (checked.config().contains(DeltaOptions.SINK_PARALLELISM)) {
      throw new DeltaException(
          "The option 'sink.parallelism' is for SQL. Use sinkTo(sink).setParallelism(n).");
    }
    SinkSpec spec =
        new SinkSpec(
            table,
            checked.config(),
            definition(checked),
            overwrite
                ? WriteModes.overwrite(
                    table, checked.config(), Map.of(), ZonedDateTime.now(ZoneId.systemDefault()))
                : WriteModes.append(table, checked.config()),
            ZoneId.systemDefault());
    if (changes != null && router != null) {
      throw new DeltaException(
          "Cannot route the records for %s, because they name their own tables. Use the option '%s'."
              .formatted(path, MirrorOptions.RENAME.key()));
    } else if (changes != null) {
      MirrorSinks.Parts<T> mirror = MirrorSinks.plan(spec, path, catalog, changes);
      return new Built<>(mirror.spec(), mirror.input());
    }
    SinkInput<T> records = Objects.requireNonNull(input);
    if (router == null) {
      return new Built<>(
          records instanceof RowInput ? spec : TableRules.forOneTable(spec), records);
    }
    // A rule that cannot be read is refused here, and not at the first record.
    var unused = TableRules.forOneTable(spec);
    boolean keyed =
        upsert || !primaryKey.isEmpty() || checked.config().contains(MirrorOptions.PRIMARY_KEY);
    return new Built<>(
        catalog == null ? spec : spec.inCatalog(catalog, path),
        new RoutedInput<>(records, router::tableOf, catalog == null ? null : path, keyed));
  }

  private static final class Built<T> extends SinkTopology<T> implements DeltaSink<T> {
    private static final long serialVersionUID = 1L;

    Built(SinkSpec spec, SinkInput<T> input) {
      super(spec, input);
    }
  }
}
