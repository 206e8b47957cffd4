package dev.flinkdelta.benchmarks.micro;

import dev.flinkdelta.benchmarks.data.Dataset;
import dev.flinkdelta.benchmarks.data.Events;
import dev.flinkdelta.benchmarks.data.LineItems;
import dev.flinkdelta.benchmarks.data.NestedEvents;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.expr.Predicate;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.storage.LocalStorage;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.format.internal.encode.FileLayout;
import dev.flinkdelta.format.internal.encode.FileSettings;
import dev.flinkdelta.format.internal.encode.ParquetWriter;
import dev.flinkdelta.format.internal.encode.RowBuffer;
import dev.flinkdelta.format.internal.encode.RowEncoder;
import dev.flinkdelta.format.internal.read.DataFileReader;
import dev.flinkdelta.format.internal.read.ReadColumn;
import dev.flinkdelta.format.internal.read.ReadPlan;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.flink.table.types.logical.RowType;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/** The nanoseconds that one thread takes to encode a row into Parquet, and to decode it. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@OperationsPerInvocation(FormatBenchmark.ROWS)
@Warmup(iterations = 2, time = 1)
@Measurement(iterations = 3, time = 1)
@Fork(value = 1, jvmArgs = "-Xmx1g")
@SuppressWarnings("NullAway.Init") // JMH calls setUp first.
public class FormatBenchmark {
  static final int ROWS = 500_000;

  @Param({"unique", "events", "lineitem", "nested"})
  public String data;

  @Param("zstd")
  public String codec;

  private final List<RowBuffer> batches = new ArrayList<>();
  private FileLayout layout;
  private ReadPlan plan;
  private Path file;

  @Setup
  public void setUp() throws Exception {
    file = Files.createTempFile("flink-delta-jmh", ".parquet");
    Dataset dataset =
        data.equals("nested")
            ? new NestedEvents()
            : new Events(data.equals("unique") ? Events.Text.UNIQUE : Events.Text.REPEATING);
    if (data.equals("lineitem")) {
      LineItems.save(file, ROWS);
      dataset = new LineItems(file);
    }
    RowType type = dataset.rowType();
    RowEncoder encoder = new RowEncoder(type);
    for (long i = 0; i < ROWS; i++) {
      encoder.encode(dataset.map(i));
      while (batches.isEmpty() || !batches.get(batches.size() - 1).add(encoder)) {
        batches.add(new RowBuffer(RowBuffer.FULL_CAPACITY));
      }
    }
    dataset.close();
    Metadata table =
        Metadata.create(
            FlinkTypes.toDelta(type), List.of(), Map.of(TableProperties.CODEC.key(), codec));
    layout = new FileLayout(table.schema(), type, StructType.of(), FileSettings.of(table));
    plan = new ReadPlan(table, ReadColumn.allOf(type), Predicate.TRUE);
    try (OutputStream out = Files.newOutputStream(file)) {
      write(out);
    }
  }

  @TearDown
  public void tearDown() throws IOException {
    Files.delete(file);
  }

  @Benchmark
  public long encode() throws IOException {
    return write(OutputStream.nullOutputStream());
  }

  @Benchmark
  public long decode() throws IOException {
    long rows = 0;
    try (DataFileReader reader =
        plan.file(new LocalStorage(), Location.of(file), Files.size(file)).open()) {
      for (var batch = reader.next(); batch != null; batch = reader.next()) {
        rows += batch.size();
      }
    }
    return rows;
  }

  private long write(OutputStream out) throws IOException {
    ParquetWriter writer = new ParquetWriter(layout, out);
    for (RowBuffer batch : batches) {
      writer.write(batch, Long.MAX_VALUE);
    }
    return writer.finish();
  }
}
