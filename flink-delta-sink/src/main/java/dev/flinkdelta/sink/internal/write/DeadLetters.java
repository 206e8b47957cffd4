package dev.flinkdelta.sink.internal.write;

import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.txn.RetryPolicy;
import dev.flinkdelta.core.internal.txn.Transaction;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import dev.flinkdelta.format.internal.write.TableFileWriter;
import dev.flinkdelta.format.internal.write.WriteOptions;
import dev.flinkdelta.rows.internal.enforce.RowEnforcer;
import dev.flinkdelta.rows.internal.options.DeltaOptions;
import dev.flinkdelta.sink.internal.plan.SinkSpec;
import dev.flinkdelta.sink.internal.plan.TableCreation;
import dev.flinkdelta.sink.internal.plan.WritePlanner;
import dev.flinkdelta.sink.internal.state.WriteBasis;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;

/** The table of bad rows. To the rest of the sink it is one more table, so it is exactly once. */
public final class DeadLetters {
  private static final StructType SCHEMA =
      StructType.of(
          new StructField("rejected_at", PrimitiveType.TIMESTAMP, true),
          new StructField("table_path", PrimitiveType.STRING, true),
          new StructField("reason", PrimitiveType.STRING, true),
          new StructField("record", PrimitiveType.STRING, true));

  private DeadLetters() {}

  public static Optional<TableRef> table(SinkSpec spec) {
    return spec.options()
        .getOptional(DeltaOptions.SINK_DEAD_LETTER_PATH)
        .map(path -> spec.table().at(Location.parse(path)));
  }

  /** Commits letters at once, outside any checkpoint. */
  public static void append(SinkSpec spec, List<RowData> letters) {
    TableRef table = table(spec).orElseThrow();
    RetryPolicy retries = DeltaOptions.retryPolicy(spec.options());
    Snapshot snapshot = load(table, retries);
    try (TableFileWriter out =
        new TableFileWriter(
            table.storage(),
            table.root(),
            snapshot.metadata(),
            FlinkTypes.toFlink(SCHEMA),
            WriteOptions.DEFAULT)) {
      letters.forEach(out::write);
      Transaction.on(snapshot)
          .operation("WRITE", Map.of("mode", "Append"))
          .add(out.finish().addFiles(true))
          .retries(retries)
          .commit();
    }
  }

  private static Snapshot load(TableRef table, RetryPolicy retries) {
    Metadata definition = Metadata.create(SCHEMA, List.of(), Map.of());
    Snapshot snapshot = TableCreation.loadOrCreate(table.log(), definition, retries);
    snapshot.checkWritable();
    WritePlanner.checkFit(snapshot, snapshot.metadata(), SCHEMA);
    return snapshot;
  }

  static AppendWriter open(WriterContext context, TableRef table) {
    Snapshot snapshot = load(table, context.retries());
    return new AppendWriter(
        context,
        table,
        WriteBasis.appendTo(snapshot),
        RowEnforcer.of(
            table, snapshot.metadata(), FlinkTypes.toFlink(SCHEMA), context.spec().zone()));
  }

  public static RowData letter(Location table, String reason, String record) {
    return GenericRowData.of(
        TimestampData.fromEpochMillis(System.currentTimeMillis()),
        StringData.fromString(table.toString()),
        StringData.fromString(reason),
        StringData.fromString(record));
  }
}
