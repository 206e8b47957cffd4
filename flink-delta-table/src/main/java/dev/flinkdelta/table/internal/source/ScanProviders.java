package dev.flinkdelta.table.internal.source;

import dev.flinkdelta.source.internal.Changelogs;
import dev.flinkdelta.source.internal.ScanSource;
import dev.flinkdelta.source.internal.spec.EventTime;
import dev.flinkdelta.source.internal.spec.ReadOptions;
import dev.flinkdelta.source.internal.spec.ScanSpec;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import org.apache.flink.api.common.eventtime.WatermarkAlignmentParams;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.connector.ProviderContext;
import org.apache.flink.table.connector.source.DataStreamScanProvider;
import org.apache.flink.table.connector.source.ScanTableSource.ScanContext;
import org.apache.flink.table.connector.source.ScanTableSource.ScanRuntimeProvider;
import org.apache.flink.table.connector.source.SourceProvider;
import org.apache.flink.table.data.RowData;

/** Hands Flink's planner the operators that run a scan. */
final class ScanProviders {
  private ScanProviders() {}

  static ScanRuntimeProvider scan(ScanSpec scan, List<String> key) {
    ScanSource source = new ScanSource(scan);
    boolean bounded = !scan.options().continuous();
    if (scan.options().mode() == ReadOptions.Mode.CHANGELOG) {
      return new Topology(
          (context, env) -> Changelogs.read(env, scan, key, context::generateUid),
          bounded,
          Optional.empty());
    }
    EventTime time = scan.query().eventTime();
    if (time == null || !time.strategy().getAlignmentParameters().isEnabled()) {
      // Only this kind of provider carries lineage.
      return new Plain(source);
    }
    WatermarkAlignmentParams alignment = time.strategy().getAlignmentParameters();
    WatermarkStrategy<RowData> aligned =
        WatermarkStrategy.<RowData>noWatermarks()
            .withWatermarkAlignment(
                alignment.getWatermarkGroup(),
                Duration.ofMillis(alignment.getMaxAllowedWatermarkDrift()),
                Duration.ofMillis(alignment.getUpdateInterval()));
    return new Topology(
        (context, env) -> env.fromSource(source, aligned, "Delta " + scan.table()),
        bounded,
        scan.options().parallelism());
  }

  static ScanRuntimeProvider answer(
      ScanSpec scan, LogAggregates.Answer answer, ScanContext planner) {
    TypeInformation<RowData> type = planner.createTypeInformation(answer.type());
    return new Topology(
        (context, env) -> {
          ScanReports.answeredFromLog(scan);
          return env.fromData(List.of(answer.row()), type);
        },
        true,
        Optional.empty());
  }

  /**
   * Tells whether a job with dynamic partition pruning can start. Flink's planner puts a Scala list
   * into such a job, so without Scala beside Flink's own jars the join would fail.
   */
  static boolean canPruneAtRunTime() {
    ClassLoader flink = SourceProvider.class.getClassLoader();
    return flink.getResource("scala/collection/convert/Wrappers$SeqWrapper.class") != null;
  }

  private record Plain(ScanSource source) implements SourceProvider {
    @Override
    public Source<RowData, ?, ?> createSource() {
      ScanReports.planned(source.spec());
      return source;
    }

    @Override
    public boolean isBounded() {
      return !source.spec().options().continuous();
    }

    @Override
    public Optional<Integer> getParallelism() {
      return source.spec().options().parallelism();
    }
  }

  private record Topology(
      BiFunction<ProviderContext, StreamExecutionEnvironment, DataStream<RowData>> build,
      boolean isBounded,
      Optional<Integer> getParallelism)
      implements DataStreamScanProvider {
    @Override
    public DataStream<RowData> produceDataStream(
        ProviderContext context, StreamExecutionEnvironment env) {
      return build.apply(context, env);
    }
  }
}
