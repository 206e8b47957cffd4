package dev.flinkdelta.table.internal.alter;

import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.sql.SparkExpression;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.rows.internal.enforce.RowExpression;
import dev.flinkdelta.rows.internal.options.DeltaOptions;
import dev.flinkdelta.source.internal.ScanSource;
import dev.flinkdelta.source.internal.plan.LogAccess;
import dev.flinkdelta.source.internal.spec.ReadOptions;
import dev.flinkdelta.source.internal.spec.ScanSpec;
import dev.flinkdelta.table.internal.session.Session;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichFilterFunction;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;

/** Keeps the rows for which a condition is not true, judged as the sink will judge new ones. */
final class Violations extends RichFilterFunction<RowData> {
  private static final long serialVersionUID = 1L;

  private final String condition;
  private final StructType schema;
  private final RowType rowType;
  private final ZoneId zone;
  private transient RowExpression expression;

  private Violations(String condition, StructType schema, RowType rowType, ZoneId zone) {
    this.condition = condition;
    this.schema = schema;
    this.rowType = rowType;
    this.zone = zone;
  }

  /** Counts them by a job that reads only the columns in the condition. */
  static long count(Session session, Snapshot snapshot, String condition) {
    StructType schema = snapshot.schema();
    String[] read =
        SparkExpression.condition(condition, schema, session.zone()).columns().stream()
            .map(path -> path.names().get(0))
            .distinct()
            .toArray(String[]::new);
    Map<String, String> version =
        Map.of(DeltaOptions.VERSION_AS_OF.key(), String.valueOf(snapshot.version()));
    ScanSpec scan =
        LogAccess.open(
                snapshot.table(),
                ReadOptions.ofBuilder(snapshot.table(), version, false, session.zone()))
            .select(read.length == 0 ? List.of(schema.field(0).name()) : List.of(read));
    DataStream<Long> total =
        session
            .batchEnvironment()
            .fromSource(new ScanSource(scan), WatermarkStrategy.noWatermarks(), snapshot.toString())
            .filter(new Violations(condition, schema, scan.rowType(), session.zone()))
            .map(row -> 1L, Types.LONG)
            .keyBy(count -> 0, Types.INT)
            .reduce(Long::sum);
    return Session.collect(total, "Check the rows of " + snapshot).stream().findFirst().orElse(0L);
  }

  @Override
  public void open(OpenContext context) {
    expression =
        new RowExpression(SparkExpression.condition(condition, schema, zone), schema, rowType);
  }

  @Override
  public boolean filter(RowData row) {
    return !expression.isTrue(row);
  }
}
