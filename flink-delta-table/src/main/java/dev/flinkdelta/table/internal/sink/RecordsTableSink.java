package dev.flinkdelta.table.internal.sink;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import dev.flinkdelta.rows.internal.options.DeltaOptions;
import dev.flinkdelta.rows.internal.options.MirrorOptions;
import dev.flinkdelta.sink.internal.SinkTopology;
import dev.flinkdelta.sink.internal.debezium.DebeziumDecoder;
import dev.flinkdelta.sink.internal.evolve.JsonColumn;
import dev.flinkdelta.sink.internal.evolve.RecordInput;
import dev.flinkdelta.sink.internal.evolve.TextColumn;
import dev.flinkdelta.sink.internal.mirror.MirrorSinks;
import dev.flinkdelta.sink.internal.plan.SinkSpec;
import dev.flinkdelta.sink.internal.plan.TableRules;
import dev.flinkdelta.sink.internal.plan.WriteModes;
import dev.flinkdelta.table.internal.TableSpec;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.sink.SinkV2Provider;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * INSERT INTO a table with {@code 'sink.records'}, whose declared columns are not those that are
 * stored: each row holds the text of one record.
 *
 * @param catalog the options of CREATE CATALOG, or null if the path is a folder
 */
public record RecordsTableSink(TableSpec spec, String path, @Nullable Map<String, String> catalog)
    implements DynamicTableSink {
  private static final String KEY = "record_key";
  private static final String VALUE = "record";

  public RecordsTableSink {
    RowType columns = spec.physicalType();
    boolean suits =
        FlinkTypes.indexOf(columns, VALUE) >= 0
            && columns.getFields().stream().allMatch(RecordsTableSink::isText)
            && spec.primaryKey().isEmpty()
            && spec.partitionKeys().isEmpty();
    if (!suits) {
      throw new DeltaException(
          "Cannot write to %s: with 'sink.records', declare only the columns `%s` and, if the records have keys, `%s`, as STRING or BYTES. The options '%s' and '%s' take the place of PRIMARY KEY and PARTITIONED BY."
              .formatted(
                  spec,
                  VALUE,
                  KEY,
                  MirrorOptions.PRIMARY_KEY.key(),
                  MirrorOptions.PARTITION_BY.key()));
    }
  }

  public static boolean isAskedFor(Map<String, String> options) {
    return options.keySet().stream().anyMatch(MirrorOptions.RECORDS.key()::equalsIgnoreCase);
  }

  private static boolean isText(RowType.RowField column) {
    return (column.getName().equalsIgnoreCase(KEY) || column.getName().equalsIgnoreCase(VALUE))
        && column
            .getType()
            .isAnyOf(LogicalTypeFamily.CHARACTER_STRING, LogicalTypeFamily.BINARY_STRING);
  }

  @Override
  public ChangelogMode getChangelogMode(ChangelogMode requested) {
    return ChangelogMode.insertOnly();
  }

  @Override
  public SinkRuntimeProvider getSinkRuntimeProvider(Context context) {
    Configuration options = Configuration.fromMap(spec.options());
    MirrorOptions.Records records = options.get(MirrorOptions.RECORDS);
    options.removeConfig(MirrorOptions.RECORDS);
    Metadata definition = Metadata.create(StructType.of(), List.of(), spec.properties());
    SinkSpec sink =
        new SinkSpec(
            spec.table(),
            options,
            definition,
            WriteModes.append(spec.table(), options),
            spec.zone());
    Sink<RowData> topology = records == MirrorOptions.Records.JSON ? json(sink) : debezium(sink);
    return SinkV2Provider.of(topology, options.get(DeltaOptions.SINK_PARALLELISM));
  }

  private Sink<RowData> json(SinkSpec sink) {
    if (catalog != null) {
      throw new DeltaException(
          "Cannot write to %s: the options 'catalog.*' are for 'debezium-json'. For 'json', give the table's folder."
              .formatted(path));
    }
    return new SinkTopology<>(
        TableRules.forOneTable(sink), new RecordInput<>(new JsonColumn(column(VALUE))));
  }

  private Sink<RowData> debezium(SinkSpec sink) {
    boolean hasKeys = FlinkTypes.indexOf(spec.physicalType(), KEY) >= 0;
    DebeziumDecoder<RowData> decoder =
        new DebeziumDecoder<>(hasKeys ? column(KEY)::of : null, column(VALUE)::of);
    MirrorSinks.Parts<RowData> parts = MirrorSinks.plan(sink, path, catalog, decoder);
    return new SinkTopology<>(parts.spec(), parts.input());
  }

  private TextColumn column(String name) {
    int index = FlinkTypes.indexOf(spec.physicalType(), name);
    return new TextColumn(
        index, spec.physicalType().getTypeAt(index).is(LogicalTypeFamily.BINARY_STRING));
  }

  @Override
  public DynamicTableSink copy() {
    return this;
  }

  @Override
  public String asSummaryString() {
    return "Delta(" + path + ")";
  }

  /** Leaves out the catalog's options, which may hold secrets. */
  @Override
  public String toString() {
    return asSummaryString();
  }
}
