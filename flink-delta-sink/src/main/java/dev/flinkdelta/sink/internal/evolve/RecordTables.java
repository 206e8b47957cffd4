package dev.flinkdelta.sink.internal.evolve;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.schema.IdentityColumn;
import dev.flinkdelta.core.internal.schema.MetadataChanges;
import dev.flinkdelta.core.internal.schema.TypeWidening;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.DecimalType;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.core.internal.types.Types;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import dev.flinkdelta.rows.internal.enforce.BadRowException;
import dev.flinkdelta.rows.internal.enforce.IdentityValues;
import dev.flinkdelta.rows.internal.enforce.RowEnforcer;
import dev.flinkdelta.rows.internal.index.KeyEncoder;
import dev.flinkdelta.rows.internal.index.PrimaryKeys;
import dev.flinkdelta.rows.internal.index.UpsertKey;
import dev.flinkdelta.sink.internal.plan.JobKey;
import dev.flinkdelta.sink.internal.plan.SinkSpec;
import dev.flinkdelta.sink.internal.plan.WritePlanner;
import dev.flinkdelta.sink.internal.write.KeyShuffle;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import org.apache.flink.table.data.RowData;

/** Works out the metadata that holds a record. It changes no table, and refuses a bad record. */
record RecordTables<P>(SinkSpec spec, TableRef table, RecordFormat<?, P> format) {
  /** Returns the definition of a table for its first record. */
  Metadata definition(P record) {
    List<String> key = PrimaryKeys.of(spec.definition());
    List<StructField> columns =
        new ArrayList<>(format.schemaOf(record, StructType.of(), limits()).fields());
    for (String name : key) {
      int index = new StructType(columns).indexOf(name);
      if (index < 0) {
        throw new BadRowException("its primary key column `" + name + "` is NULL");
      } else if (KeyEncoder.formOf(columns.get(index).type()) == null) {
        throw new BadRowException("its primary key column `" + name + "` holds no single value");
      }
      columns.set(index, columns.get(index).withNullable(false));
    }
    Metadata definition =
        spec.definition()
            .withSchema(new StructType(columns))
            .withProperty(TableProperties.WIDEN_ON_DEMAND, "true");
    checkHolds(orBadRow(() -> MetadataChanges.prepare(table.root(), null, definition)), record);
    return definition;
  }

  /** Returns metadata that is grown to hold a record. */
  Metadata grown(Metadata metadata, P record, List<String> key) {
    StructType needed = format.schemaOf(record, metadata.schema(), limits());
    Metadata merged = orBadRow(() -> WritePlanner.merge(spec, table, metadata, needed));
    long columns = Types.allFields(merged.schema()).count();
    if (columns > Types.allFields(metadata.schema()).count()) {
      limits().checkColumns(columns);
    }
    for (String name : key) {
      DataType before = metadata.schema().find(name).orElseThrow().type();
      DataType after = merged.schema().find(name).orElseThrow().type();
      if (!Objects.equals(KeyEncoder.formOf(before), KeyEncoder.formOf(after))) {
        throw new BadRowException(
            "`%s` would have to be %s, but upserts compare its values as %s"
                .formatted(name, after, before));
      }
    }
    checkHolds(merged, record);
    return merged;
  }

  /** Returns what gives records the stream keys that their rows will have in a table. */
  ToIntFunction<P> streamKeys(Metadata metadata) {
    UpsertKey key = JobKey.of(spec, metadata);
    List<StructField> columns = new ArrayList<>();
    for (String name : key == null ? List.<String>of() : key.columns()) {
      DataType type =
          metadata.schema().find(name).map(StructField::type).orElse(PrimitiveType.STRING);
      columns.add(new StructField(name, widest(type), true));
    }
    StructType struct = new StructType(columns);
    Function<P, RowData> projection = format.projection(struct);
    ToIntFunction<RowData> keys = KeyShuffle.ofRows(table, FlinkTypes.toFlink(struct), key);
    return record -> keys.applyAsInt(projection.apply(record));
  }

  /** A writer may widen a key's column, as far as the bytes of its keys stay the same. */
  private static DataType widest(DataType type) {
    if (type instanceof DecimalType decimal) {
      return new DecimalType(DecimalType.MAX_PRECISION, decimal.scale());
    }
    return TypeWidening.isWidening(type, PrimitiveType.LONG) ? PrimitiveType.LONG : type;
  }

  RowEnforcer enforcer(Metadata metadata, IdentityValues identities) {
    return RowEnforcer.of(
        table, metadata, FlinkTypes.toFlink(metadata.schema()), spec.zone(), identities);
  }

  Function<P, RowData> converter(Metadata metadata, RowEnforcer enforcer) {
    StructType schema = metadata.schema();
    return format.converter(schema, schema.names().stream().map(enforcer::defaultOf).toArray());
  }

  private void checkHolds(Metadata metadata, P record) {
    // This is only a trial, so it must not reserve identity values.
    RowEnforcer enforcer =
        enforcer(metadata, column -> IdentityColumn.of(column).orElseThrow()::start);
    enforcer.apply(converter(metadata, enforcer).apply(record));
  }

  private RecordLimits limits() {
    return RecordLimits.of(spec.options());
  }

  private static Metadata orBadRow(Supplier<Metadata> change) {
    try {
      return change.get();
    } catch (DeltaException e) {
      throw new BadRowException("its fields cannot be columns (" + e.getMessage() + ")");
    }
  }
}
