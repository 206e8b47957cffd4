package dev.flinkdelta.sink;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.testing.FaultyStorage;
import dev.flinkdelta.format.testing.TestCluster;
import dev.flinkdelta.sink.internal.upsert.Item;
import dev.flinkdelta.sink.internal.upsert.ItemTable;
import dev.flinkdelta.sink.testing.Feed;
import dev.flinkdelta.sink.testing.Job;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(TestCluster.class)
class UpkeepTest {
  private final Feed<RowData> feed = new Feed<>(InternalTypeInfo.of(ItemTable.ROW_TYPE));
  private final Map<Long, Item> model = new HashMap<>();
  private final CountDownLatch release = new CountDownLatch(1);
  private final AtomicInteger stopped = new AtomicInteger();

  @TempDir Path folder;

  private Path root;
  private ItemTable table;
  private boolean upserts;
  private int round;

  @BeforeEach
  void createTable() {
    root = folder.resolve("items");
    table = new ItemTable(root, "delta.autoOptimize.autoCompact", "true");
  }

  @ParameterizedTest(name = "upserts: {0}")
  @ValueSource(booleans = {false, true})
  void aSlowCompactionHoldsUpNoCommitAndStillLands(boolean keyed) throws Exception {
    upserts = keyed;
    Job job = start(sink(FaultyStorage.at(root, this::stallCompaction)));
    while (stopped.get() == 0) {
      commitMore(job);
    }
    for (int i = 0; i < 3; i++) {
      commitMore(job);
    }
    assertThat(compactions()).isZero();

    release.countDown();
    job.await(() -> compactions() > 0);
    commitMore(job);
    assertThat(table.rows()).containsExactlyInAnyOrderElementsOf(model.values());
  }

  @Test
  void aJobThatIsKilledDuringACompactionLosesOnlyThatWork() throws Exception {
    upserts = true;
    Job job = start(sink(FaultyStorage.at(root, this::stallCompaction)));
    while (stopped.get() == 0) {
      commitMore(job);
    }
    job.cancel();

    assertThat(Thread.getAllStackTraces().keySet()).noneMatch(UpkeepTest::isCompaction);
    assertThat(compactions()).isZero();
    assertThat(table.rows()).containsExactlyInAnyOrderElementsOf(model.values());
  }

  @Test
  void aCompactionThatFailsIsTriedAgainAndTheStreamGoesOn() throws Exception {
    FaultyStorage.Hook failTwice =
        (call, file) -> {
          if (readsData(call, file.name()) && stopped.incrementAndGet() <= 2) {
            throw new IOException("The store is down");
          }
        };
    Job job = start(sink(FaultyStorage.at(root, failTwice)));
    while (compactions() == 0) {
      commitMore(job);
    }

    assertThat(stopped.get()).isGreaterThan(2);
    assertThat(table.rows()).containsExactlyInAnyOrderElementsOf(model.values());
  }

  @Test
  void routedTablesAreCompactedToo() throws Exception {
    Job job = start(sink(folder.toString()).routeBy(row -> "items"));
    while (compactions() == 0) {
      commitMore(job);
    }

    assertThat(table.rows()).containsExactlyInAnyOrderElementsOf(model.values());
  }

  @Test
  void theScheduledVacuumRunsAgainAndAgainAndTakesOnlyOldOrphans() throws Exception {
    upserts = true;
    Job job = start(sink(root.toString()).option("sink.vacuum-interval", "1 ms"));
    Path young = Files.createFile(root.resolve("young.parquet"));
    for (String name : new String[] {"first.parquet", "second.parquet"}) {
      Path orphan = Files.createFile(root.resolve(name));
      Files.setLastModifiedTime(orphan, FileTime.from(Instant.now().minus(Duration.ofDays(8))));
      while (Files.exists(orphan)) {
        commitMore(job);
      }
    }

    assertThat(young).exists();
    assertThat(table.rows()).containsExactlyInAnyOrderElementsOf(model.values());
  }

  /** Adds rows that touch every earlier file if they are upserts, and waits for their commit. */
  private void commitMore(Job job) throws Exception {
    round++;
    LongStream fresh = LongStream.range(100L * round, 100L * round + 20);
    LongStream old = LongStream.range(1, upserts ? round : 0).map(it -> 100 * it + round % 10);
    var items = LongStream.concat(old, fresh).mapToObj(id -> Item.of(id, round)).toList();
    items.forEach(item -> model.put(item.id(), item));
    job.checkpoint(feed.add(items.stream().map(item -> item.as(RowKind.INSERT)).toList()));
    job.await(() -> table.rows().containsAll(items));
  }

  private void stallCompaction(FaultyStorage.Call call, Location file) throws IOException {
    if (readsData(call, file.name())) {
      stopped.incrementAndGet();
      try {
        release.await();
      } catch (InterruptedException e) {
        throw new InterruptedIOException();
      }
    }
  }

  private static boolean readsData(FaultyStorage.Call call, String name) {
    return call == FaultyStorage.Call.OPEN
        && name.startsWith("part-")
        && isCompaction(Thread.currentThread());
  }

  private static boolean isCompaction(Thread thread) {
    return thread.getName().equals("flink-delta-compaction");
  }

  private long compactions() {
    return LongStream.rangeClosed(1, table.log().latest().version())
        .filter(version -> "OPTIMIZE".equals(table.log().commit(version).info().operation()))
        .count();
  }

  private DeltaSinkBuilder<RowData> sink(String path) {
    DeltaSinkBuilder<RowData> sink =
        DeltaSink.forRowData(path, ItemTable.ROW_TYPE).option("sink.compaction.min-files", "5");
    return upserts ? sink.primaryKey("id") : sink;
  }

  private Job start(DeltaSinkBuilder<RowData> sink) throws Exception {
    StreamExecutionEnvironment env = Job.env(Job.streaming());
    feed.read(env).sinkTo(sink.build());
    return new Job(env);
  }
}
