package dev.flinkdelta.sharing.internal.client;

import static dev.flinkdelta.format.testing.ModelTable.ids;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import dev.flinkdelta.format.testing.ModelTable;
import dev.flinkdelta.format.testing.TestCluster;
import dev.flinkdelta.sink.DeltaSink;
import dev.flinkdelta.source.internal.ScanSource;
import dev.flinkdelta.source.internal.lookup.LookupSpec;
import dev.flinkdelta.source.internal.lookup.SyncLookup;
import dev.flinkdelta.source.internal.plan.LogAccess;
import dev.flinkdelta.source.internal.spec.ReadOptions;
import dev.flinkdelta.source.internal.spec.ScanSpec;
import dev.flinkdelta.table.internal.session.Session;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.functions.FunctionContext;
import org.apache.flink.table.functions.ScalarFunction;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.Row;
import org.apache.flink.util.CloseableIterator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(TestCluster.class)
class SharedStreamTest extends SharingTestBase {
  private static final AtomicInteger FAILURES_LEFT = new AtomicInteger();
  private static final RowType ROW = FlinkTypes.toFlink(ModelTable.SCHEMA);

  /** Fails the job now and then. */
  public static final class Unsteady extends ScalarFunction {
    private static final long serialVersionUID = 1L;
    private int calls;

    public Long eval(Long id) {
      if (++calls > 100 && FAILURES_LEFT.getAndDecrement() > 0) {
        throw new IllegalStateException("A planned failure");
      }
      return id;
    }
  }

  private static RowData slowly(RowData row, int millis) {
    LockSupport.parkNanos(millis * 1_000_000L);
    return row;
  }

  private static List<List<Object>> rowsOf(Path folder) throws IOException {
    TableRef table = TableRef.of(folder.toString());
    if (!table.log().exists()) {
      return List.of();
    }
    ReadOptions options = ReadOptions.ofSql(table, Map.of(), false, ZoneOffset.UTC);
    return read(LogAccess.open(table, options).select(List.of()));
  }

  private static void await(JobClient job, Callable<Boolean> condition) throws Exception {
    while (!condition.call()) {
      if (job.getJobStatus().get().isGloballyTerminalState()) {
        throw new AssertionError("The job ended: " + job.getJobExecutionResult().get());
      }
      LockSupport.parkNanos(50_000_000);
    }
  }

  private static List<String> take(CloseableIterator<Row> rows, int count) {
    return Stream.generate(rows::next).limit(count).map(Row::toString).toList();
  }

  @Test
  void flinkTailsASharedTableWhileASinkWritesItThroughFailuresOfEveryPart() throws Exception {
    ModelTable table = share();
    Path copy = dir.resolve("copy");
    AtomicInteger answers = new AtomicInteger();
    proxy.onAnswer =
        answer -> {
          switch (answers.incrementAndGet() % 31) {
            case 10 -> answer.status = 503;
            case 20 -> answer.cut = answer.body.length > 0;
            case 30 -> expireUrls();
            default -> {}
          }
        };
    FAILURES_LEFT.set(3);
    TableEnvironment sql =
        session(
            "streaming",
            "restart-strategy.type",
            "fixed-delay",
            "restart-strategy.fixed-delay.attempts",
            "10",
            "restart-strategy.fixed-delay.delay",
            "0ms");
    sql.createTemporaryFunction("unsteady", Unsteady.class);
    query(sql, "CREATE TABLE shared " + COLUMNS + with("t"));
    query(
        sql,
        "CREATE TABLE kept "
            + COLUMNS
            + " WITH ('connector' = 'delta', 'table-path' = '"
            + copy
            + "')");
    JobClient reader =
        sql.executeSql("INSERT INTO kept SELECT unsteady(id), v, p FROM shared")
            .getJobClient()
            .orElseThrow();

    StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment(config());
    env.setParallelism(1)
        .fromSequence(0, Long.MAX_VALUE - 1)
        .map(
            id -> slowly(GenericRowData.of(id, 0, StringData.fromString("p" + id % 2)), 1),
            InternalTypeInfo.of(ROW))
        .sinkTo(DeltaSink.forRowData(table.path(), ROW).partitionBy("p").build());
    JobClient writer = env.executeAsync();
    await(reader, () -> FAILURES_LEFT.get() <= 0 && answers.get() > 62 && !rowsOf(copy).isEmpty());
    writer
        .stopWithSavepoint(
            false, dir.resolve("savepoint").toUri().toString(), SavepointFormatType.CANONICAL)
        .get();

    List<List<Object>> written = rowsOf(dir.resolve("t"));
    await(reader, () -> rowsOf(copy).size() >= written.size());
    assertThat(rowsOf(copy)).hasSameSizeAs(written);
    assertThat(Set.copyOf(rowsOf(copy))).isEqualTo(Set.copyOf(written));
    reader.cancel().get();
  }

  @Test
  void aJobRestoredInTheMiddleOfAFileGetsNewUrlsAndItsSavepointHasNone() throws Exception {
    ModelTable table =
        share("delta.enableDeletionVectors", "true")
            .append(ids(0, 15_000))
            .delete(row -> (Long) row.get(0) % 7 == 0);
    Path copy = dir.resolve("copy");
    // Its rows last for most of a minute, so even a late savepoint finds a file partly read.
    JobClient first = copying(copy, true, config());
    await(first, () -> !rowsOf(copy).isEmpty());
    String savepoint =
        first
            .stopWithSavepoint(
                false, dir.resolve("savepoint").toUri().toString(), SavepointFormatType.CANONICAL)
            .get();
    assertThat(rowsOf(copy)).hasSizeLessThan(table.rows().size());
    assertThat(Files.readString(Path.of(URI.create(savepoint)).resolve("_metadata"), ISO_8859_1))
        .contains(table.snapshot().metadata().id(), "vector-")
        .doesNotContain(secrets())
        .doesNotContain(proxy.address());

    expireUrls();
    table.compact().append(ids(20_000, 20_010));
    copying(
            copy,
            false,
            config("execution.state-recovery.path", savepoint, "parallelism.default", "3"))
        .getJobExecutionResult()
        .get();
    assertThat(rowsOf(copy)).hasSameSizeAs(table.rows());
    assertThat(Set.copyOf(rowsOf(copy))).isEqualTo(Set.copyOf(table.rows()));
  }

  private JobClient copying(Path copy, boolean slow, Configuration config) throws Exception {
    StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment(config);
    ScanSource source = new ScanSource(plan("t", "mode", "streaming", "endingVersion", "4"));
    env.fromSource(source, WatermarkStrategy.noWatermarks(), "shared")
        .uid("shared")
        .map(row -> slow ? slowly(row, 6) : row, source.getProducedType())
        .sinkTo(DeltaSink.forRowData(copy.toString(), ROW).build())
        .uid("copy");
    return env.executeAsync();
  }

  @Test
  void updatesAndDeletesArriveAsAChangelogAndStopAStreamOfAppends() throws Exception {
    ModelTable table = share("delta.enableDeletionVectors", "true").append(ids(0, 6));
    TableEnvironment sql = session("streaming");
    query(
        sql,
        "CREATE TABLE t (id BIGINT PRIMARY KEY NOT ENFORCED, v INT, p STRING)"
            + with("t", "scan.changelog", "true", "endingVersion", "3"));
    CloseableIterator<Row> changes = sql.executeSql("SELECT * FROM t").collect();
    assertThat(take(changes, 6)).containsExactlyInAnyOrderElementsOf(inserts(table.rows()));
    table.update(row -> row.get(0).equals(1L), 7);
    assertThat(take(changes, 2)).containsExactly("-U[1, 0, p1]", "+U[1, 7, p1]");
    table.delete(row -> row.get(0).equals(4L) || row.get(0).equals(2L));
    assertThat(Session.drain(changes))
        .map(Row::toString)
        .containsExactlyInAnyOrder("-D[4, 0, p1]", "-D[2, 0, p2]");

    assertFails(
        () -> read(plan("t", "startingVersion", "1")), "s.d.t", "version 2", "changes rows");
    assertThat(read(plan("t", "startingVersion", "1", "skipChangeCommits", "true"))).hasSize(6);
  }

  @Test
  void aLookupJoinReadsASharedTable() throws IOException {
    share().append(ids(0, 3));
    TableEnvironment sql = session("streaming");
    query(sql, "CREATE TABLE t " + COLUMNS + with("t"));
    query(
        sql,
        "CREATE VIEW o AS SELECT CAST(k AS BIGINT) AS k, PROCTIME() AS seen FROM (VALUES 1, 2, 9) AS given(k)");
    assertThat(
            query(sql, "SELECT o.k, t.p FROM o JOIN t FOR SYSTEM_TIME AS OF o.seen ON o.k = t.id"))
        .containsExactlyInAnyOrder("+I[1, p1]", "+I[2, p2]");
  }

  @Test
  void aLookupJoinFollowsASharedTableThroughCompactionAndExpiredUrls() throws Exception {
    ModelTable table = share("delta.enableDeletionVectors", "true").append(ids(0, 9));
    // No row is stored or kept, so each lookup needs a URL.
    ScanSpec scan =
        plan("t", "mode", "streaming", "row-store.size", "1b", "lookup.cache.max-rows", "1");
    SyncLookup lookup = new SyncLookup(new LookupSpec(scan, List.of(0), false));
    lookup.open(new FunctionContext(null));
    try {
      assertThat(lookup.lookup(GenericRowData.of(4L))).hasSize(1);

      table.append(ids(9, 12)).compact().delete(row -> row.get(0).equals(1L));
      table.update(row -> row.get(0).equals(4L), 7);
      while (lookup.lookup(GenericRowData.of(4L)).iterator().next().getInt(1) != 7) {
        Thread.sleep(10);
      }
      expireUrls();

      List<List<Object>> found = new ArrayList<>();
      for (long id = 0; id < 13; id++) {
        lookup.lookup(GenericRowData.of(id)).forEach(row -> found.add(ModelTable.values(row, ROW)));
      }
      assertThat(found).containsExactlyInAnyOrderElementsOf(table.rows());
    } finally {
      lookup.close();
    }
  }
}
