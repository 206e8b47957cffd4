package dev.flinkdelta.sink.internal.mirror;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.ColumnMappingMode;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.schema.MetadataChanges;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.NameLists;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.core.internal.types.Types;
import dev.flinkdelta.rows.internal.enforce.BadRowException;
import dev.flinkdelta.rows.internal.index.KeyEncoder;
import dev.flinkdelta.rows.internal.index.PrimaryKeys;
import dev.flinkdelta.rows.internal.options.MirrorOptions;
import dev.flinkdelta.sink.internal.change.SourceSchema;
import dev.flinkdelta.sink.internal.evolve.RecordLimits;
import dev.flinkdelta.sink.internal.plan.Revisions;
import dev.flinkdelta.sink.internal.plan.SinkSpec;
import dev.flinkdelta.sink.internal.plan.WritePlanner;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Works out the metadata that a table needs for a source's columns. It changes nothing, and reports
 * what cannot be had as a bad row.
 *
 * @param positions whether tables get the column that orders changes
 */
record SchemaPlanner(SinkSpec spec, TableNaming naming, boolean positions) {
  /**
   * Returns the metadata that holds a source's rows, which may be the table's present one.
   *
   * @param source under the names that its columns have in the table
   */
  Metadata needed(MirroredTable table, SourceLog log, SourceSchema source) {
    for (String name : List.of(Revisions.POSITION_COLUMN, Revisions.SOURCE_COLUMN)) {
      boolean ours = name.equals(Revisions.SOURCE_COLUMN) ? table.merged : positions;
      if (ours && source.columns().indexOf(name) >= 0) {
        throw new BadRowException("it has a column `" + name + "`, which is the sink's own");
      }
    }
    Metadata needed;
    try {
      if (!table.exists()) {
        needed = MetadataChanges.prepare(table.handle().root(), null, define(table, log, source));
      } else if (startsAnew(table)) {
        Metadata defined = define(table, log, source);
        Metadata replaced =
            PrimaryKeys.with(
                table.metadata().withSchema(defined.schema(), defined.partitionColumns()),
                PrimaryKeys.of(defined));
        needed = MetadataChanges.prepare(table.handle().root(), table.metadata(), replaced);
      } else {
        checkKey(table, source);
        needed = grow(table, withOwnColumns(table, source.columns()));
      }
    } catch (BadRowException e) {
      throw e;
    } catch (DeltaException e) {
      throw new BadRowException("its fields cannot be columns (" + e.getMessage() + ")");
    }
    long columns = Types.allFields(needed.schema()).count();
    if (!table.exists() || columns > Types.allFields(table.metadata().schema()).count()) {
      RecordLimits.of(spec.options()).checkColumns(columns);
    }
    return needed;
  }

  /** Tells whether the next source schema replaces the table's, as the database has dropped it. */
  static boolean startsAnew(MirroredTable table) {
    return table.isDropped() && table.metadata().columnMappingMode() != ColumnMappingMode.NONE;
  }

  /** Returns metadata with the comments that a source states. */
  static Metadata commented(Metadata metadata, SourceSchema source) {
    List<StructField> columns = new ArrayList<>();
    for (StructField column : metadata.schema().fields()) {
      Optional<String> comment = source.columns().find(column.name()).flatMap(StructField::comment);
      columns.add(
          comment.map(text -> column.withMetadataText(StructField.COMMENT, text)).orElse(column));
    }
    Metadata changed = metadata.withSchema(new StructType(columns));
    return source.comment() == null ? changed : changed.withDescription(source.comment());
  }

  /** Returns the key of a new table, or null if nothing tells it. */
  @Nullable List<String> keyOf(SourceLog log, SourceSchema source) {
    List<String> stated = source.key() == null ? log.declaredKey() : source.key();
    List<String> byDefault = PrimaryKeys.of(spec.definition());
    boolean takesDefault =
        (stated == null || stated.isEmpty()) && !byDefault.isEmpty() && has(source, byDefault);
    return naming.keyOf(source.table()).orElse(takesDefault ? byDefault : stated);
  }

  private Metadata define(MirroredTable table, SourceLog log, SourceSchema source) {
    List<String> given = keyOf(log, source);
    if (given == null) {
      throw new BadRowException(
          "nothing tells the primary key of %s. Pass the records' keys, or name it in '%s'"
              .formatted(source.table(), MirrorOptions.PRIMARY_KEY.key()));
    }
    List<String> key = new ArrayList<>();
    if (table.merged && !given.isEmpty()) {
      key.add(Revisions.SOURCE_COLUMN);
    }
    for (String name : given) {
      key.add(
          source
              .columns()
              .find(name)
              .orElseThrow(() -> new BadRowException("it has no value for its key `" + name + "`"))
              .name());
    }
    // The database enforces its own NOT NULL, which it may lift without a word.
    List<StructField> columns =
        withOwnColumns(table, source.columns()).fields().stream()
            .map(c -> c.withType(ColumnTypes.loose(c.type())).withNullable(!key.contains(c.name())))
            .toList();
    Map<String, String> properties = new HashMap<>();
    properties.put(ColumnMappingMode.PROPERTY.key(), "name");
    properties.put(TableProperties.DELETION_VECTORS.key(), "true");
    properties.put(TableProperties.WIDEN_ON_DEMAND, "true");
    properties.putAll(spec.definition().configuration());
    properties.putAll(TableProperties.validate(source.properties()));
    Metadata definition =
        Metadata.create(new StructType(columns), partitionsOf(source), properties);
    return PrimaryKeys.with(definition, key).withDescription(source.comment());
  }

  private List<String> partitionsOf(SourceSchema source) {
    List<String> byDefault = spec.definition().partitionColumns();
    return naming
        .partitionsOf(source.table())
        .orElse(
            source.partitionBy().isEmpty() && has(source, byDefault)
                ? byDefault
                : source.partitionBy());
  }

  /** Refuses rows whose key is not the table's, as they would replace the wrong rows. */
  void checkKey(MirroredTable table, SourceSchema source) {
    Set<String> stored = new HashSet<>(NameLists.lowerCase(PrimaryKeys.of(table.metadata())));
    if (table.merged && !stored.isEmpty() && !stored.remove(Revisions.SOURCE_COLUMN)) {
      throw new BadRowException(
          "the table merges shards, so its primary key must include `%s`"
              .formatted(Revisions.SOURCE_COLUMN));
    }
    Optional<List<String>> rule = naming.keyOf(source.table());
    List<String> wanted = rule.orElse(source.key());
    // An option goes on naming a column that the database has renamed since.
    boolean outdated =
        rule.isPresent()
            && rule.get().stream().anyMatch(name -> table.metadata().schema().indexOf(name) < 0);
    if (wanted != null
        && (!wanted.isEmpty() || rule.isPresent())
        && !outdated
        && !Set.copyOf(NameLists.lowerCase(wanted)).equals(stored)) {
      throw new BadRowException(
          "its primary key is %s, but the table's is %s. Name the table's key in '%s' if that is unique too, or mirror it into a new table"
              .formatted(
                  wanted, PrimaryKeys.of(table.metadata()), MirrorOptions.PRIMARY_KEY.key()));
    }
  }

  private Metadata grow(MirroredTable table, StructType source) {
    Metadata current = table.metadata();
    List<StructField> needed = new ArrayList<>();
    for (StructField column : source.fields()) {
      int index = current.schema().indexOf(column.name());
      DataType values = ColumnTypes.loose(column.type());
      DataType has = index < 0 ? null : current.schema().field(index).type();
      DataType type = has == null ? values : ColumnTypes.holding(has, values);
      // Any other column keeps its type, and takes the values that fit.
      if (type != null && (has == null || !table.shape().isKey(index) || sameKeys(has, type))) {
        needed.add(column.withType(type));
      }
    }
    return WritePlanner.merge(spec, table.handle(), current, new StructType(needed));
  }

  /** Keys are shuffled and indexed by their bytes, which a wider type must not change. */
  private static boolean sameKeys(DataType a, DataType b) {
    return Objects.equals(KeyEncoder.formOf(a), KeyEncoder.formOf(b));
  }

  private StructType withOwnColumns(MirroredTable table, StructType columns) {
    StructType all =
        table.merged
            ? columns.add(new StructField(Revisions.SOURCE_COLUMN, PrimitiveType.STRING, true))
            : columns;
    return positions
        ? all.add(new StructField(Revisions.POSITION_COLUMN, PrimitiveType.BINARY, true))
        : all;
  }

  private static boolean has(SourceSchema source, List<String> columns) {
    return columns.stream().allMatch(name -> source.columns().indexOf(name) >= 0);
  }
}
