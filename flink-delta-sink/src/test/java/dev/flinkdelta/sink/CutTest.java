package dev.flinkdelta.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.testing.FaultyStorage;
import dev.flinkdelta.core.testing.FaultyStorage.Call;
import dev.flinkdelta.format.testing.TestCluster;
import dev.flinkdelta.sink.testing.Binlog;
import dev.flinkdelta.sink.testing.Feed;
import dev.flinkdelta.sink.testing.Job;
import dev.flinkdelta.sink.testing.Lake;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Money moves between the accounts of two tables, and its total must be the same at every cut. */
@ExtendWith(TestCluster.class)
class CutTest {
  private static final List<String> TABLES = List.of("bank.checking", "bank.savings");
  private static final int ACCOUNTS = 10;
  private static final long TOTAL = 2 * ACCOUNTS * 100L;
  private static final AtomicBoolean SHUFFLED = new AtomicBoolean();

  @TempDir Path folder;
  private Lake lake;
  private final Binlog log = new Binlog(true);
  private final Feed<String> feed = Lake.feed();
  private final long[] balances = new long[2 * ACCOUNTS];

  @BeforeEach
  void openAccounts() {
    lake = new Lake(folder);
    TABLES.forEach(table -> log.table(table, "id:int32!,balance:int64"));
    log.table("bank.audit", "id:int32!").begin();
    IntStream.range(0, balances.length).forEach(account -> pay(account, 100));
    log.commit();
  }

  private void pay(int account, long amount) {
    log.update(
        TABLES.get(account / ACCOUNTS),
        "{'id':%d,'balance':%d}".formatted(account, balances[account] += amount));
  }

  private long totalAt(long cut) {
    return TABLES.stream()
        .flatMap(table -> lake.rowsAtCut(table, cut).stream())
        .mapToLong(row -> Json.parse(row.replace('\'', '"')).get("balance").asLong())
        .sum();
  }

  private void checkAllCuts() {
    assertThat(LongStream.rangeClosed(1, lake.newestCut("bank")).map(this::totalAt))
        .containsOnly(TOTAL);
    assertThat(
            TABLES.stream()
                .flatMap(table -> lake.rowsAtCut(table, lake.newestCut("bank")).stream()))
        .containsExactlyInAnyOrderElementsOf(
            IntStream.range(0, balances.length)
                .mapToObj(account -> "{'id':%d,'balance':%d}".formatted(account, balances[account]))
                .toList());
  }

  /** Mixes records as Kafka's topics would: each keeps its order, but one may run far ahead. */
  private static List<String> asTopics(List<String> records, Random random) {
    List<Deque<String>> topics = Stream.<Deque<String>>generate(ArrayDeque::new).limit(3).toList();
    records.forEach(
        r -> topics.get(r.contains("checking") ? 0 : r.contains("status") ? 1 : 2).add(r));
    List<String> mixed = new ArrayList<>();
    while (topics.stream().anyMatch(topic -> !topic.isEmpty())) {
      Deque<String> topic = topics.get(random.nextInt(3));
      for (int run = random.nextInt(20); run > 0 && !topic.isEmpty(); run--) {
        mixed.add(random.nextInt(20) == 0 ? topic.peek() : topic.remove());
      }
    }
    return mixed;
  }

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("seeds", 2));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void theTotalIsTheSameAtEveryCutThroughFailures(int seed) throws Exception {
    Random random = new Random(seed);
    AtomicReference<String> victim = new AtomicReference<>();
    AtomicReference<Call> moment = new AtomicReference<>();
    String warehouse =
        FaultyStorage.at(
            folder,
            (call, file) -> {
              String table = victim.get();
              if (table != null
                  && call == moment.get()
                  && file.path().contains(table)
                  && FaultyStorage.isCommit(file) == (call != Call.CREATE)
                  && victim.compareAndSet(table, null)) {
                throw new IllegalStateException("Injected " + call + " in " + table);
              }
            });
    StreamExecutionEnvironment env =
        Job.env(
            Job.restarting(Job.streaming())
                .set(CheckpointingOptions.CHECKPOINTING_INTERVAL, Duration.ofMillis(20))
                .set(CheckpointingOptions.ENABLE_UNALIGNED, seed % 2 == 1));
    feed.read(env)
        .keyBy(record -> record.contains("status"))
        .map(
            record -> {
              SHUFFLED.set(true);
              return record;
            })
        .sinkTo(Lake.sink(warehouse).option("sink.tables.exclude", "audit").build());
    Job job = new Job(env);
    // The marks have a subtask of their own, and must be first to show that the input has some.
    List<String> opening = log.take();
    SHUFFLED.set(false);
    feed.add(opening.subList(0, 1));
    // An unaligned barrier could overtake the mark in the shuffle, but not after it.
    job.await(SHUFFLED::get);
    job.checkpoint(feed);
    feed.add(opening);

    for (Call call : List.of(Call.PUT_IF_ABSENT, Call.AFTER_PUT_IF_ABSENT, Call.CREATE)) {
      for (String table : List.of("checking", "savings", "_flink_cuts")) {
        moment.set(call);
        victim.set(table);
        while (victim.get() != null) {
          long cut = lake.newestCut("bank");
          transfer(30, random);
          List<String> records = asTopics(log.take(), random);
          int half = random.nextInt(records.size());
          job.checkpoint(feed.add(records.subList(0, half)));
          feed.add(records.subList(half, records.size()));
          job.await(() -> lake.newestCut("bank") > cut);
        }
      }
    }
    feed.end();
    job.finish();

    assertThat(lake.newestCut("bank")).isGreaterThan(8);
    checkAllCuts();
  }

  private void transfer(int times, Random random) {
    for (int i = 0; i < times; i++) {
      long amount = 1 + random.nextInt(50);
      log.begin().insert("bank.audit", "{'id':1}");
      pay(random.nextInt(ACCOUNTS), -amount);
      pay(ACCOUNTS + random.nextInt(ACCOUNTS), amount);
      log.commit();
    }
  }

  @Test
  void aJobThatDiedBetweenTwoTablesLeavesTheLastCut() throws Exception {
    AtomicInteger commitsLeft = new AtomicInteger(Integer.MAX_VALUE);
    String warehouse =
        FaultyStorage.at(
            folder,
            (call, file) -> {
              if (call == Call.PUT_IF_ABSENT
                  && FaultyStorage.isCommit(file)
                  && commitsLeft.decrementAndGet() < 0) {
                throw new IllegalStateException("Injected");
              }
            });
    Job job =
        Lake.start(
            Job.streaming(), feed, Lake.sink(warehouse).option("sink.tables.exclude", "audit"));
    job.checkpoint(feed.add(log.take()));
    job.await(() -> lake.newestCut("bank") == 1);
    transfer(1, new Random(1));
    commitsLeft.set(1);
    job.checkpoint(feed.add(log.take()));
    assertThatThrownBy(job::finish).hasStackTraceContaining("Injected");

    assertThat(TABLES).map(table -> lake.table(table).version()).containsExactlyInAnyOrder(1L, 2L);
    assertThat(lake.newestCut("bank")).isOne();
    assertThat(totalAt(1)).isEqualTo(TOTAL);
  }

  @Test
  void aLargeTransactionIsLetThroughButGetsNoCutUntilItIsWhole() throws Exception {
    Job job =
        Lake.start(Job.streaming(), feed, lake.sink().option("sink.transaction.max-size", "10 kb"));
    job.checkpoint(feed.add(log.take()));
    job.await(() -> lake.newestCut("bank") == 1);
    log.begin();
    IntStream.range(0, 200).forEach(i -> pay(i % ACCOUNTS, -1));
    job.checkpoint(feed.add(log.take()));
    job.checkpoint(feed);
    job.await(() -> lake.table("bank.checking").version() == 2);
    pay(ACCOUNTS, 200);
    feed.add(log.commit().take()).end();
    job.finish();

    assertThat(lake.newestCut("bank")).isEqualTo(2);
    checkAllCuts();
  }

  @ParameterizedTest
  @CsvSource({"sink.transaction.max-size, 1 kb", "sink.transaction.timeout, 1 ms"})
  void aTransactionPastALimitFailsTheJobIfSoAsked(String option, String limit) {
    List<String> withoutItsEnd = log.take().subList(0, 2 * ACCOUNTS);
    DeltaSinkBuilder<String> sink =
        lake.sink().option(option, limit).option("sink.transaction.on-overflow", "fail");

    Configuration config =
        Job.streaming().set(CheckpointingOptions.CHECKPOINTING_INTERVAL, Duration.ofMillis(20));

    assertThatThrownBy(() -> Lake.start(config, feed.add(withoutItsEnd), sink).finish())
        .rootCause()
        .hasMessageContainingAll(option, "let-through");
    assertThat(lake.newestCut("bank")).isZero();
  }

  @Test
  void transactionsThatAreNeverMarkedAreNotWaitedFor() throws Exception {
    Job job = Lake.start(Job.streaming(), feed, lake.sink());
    job.checkpoint(
        feed.add(log.take().stream().filter(record -> !record.contains("status")).toList()));
    job.await(() -> lake.newestCut("bank") == 1);

    checkAllCuts();
  }

  @Test
  void aLaterJobCarriesIdleTablesAlongAndExpiresOldCuts() throws Exception {
    Lake.run(lake.sink(), log.take());
    Lake.run(
        lake.sink().option("sink.cuts.retention", "1 ms"),
        log.insert("bank.audit", "{'id':1}").take());

    assertThat(lake.cut("bank", 1).members()).isEmpty();
    assertThat(lake.cut("bank", 2).members()).containsOnlyKeys("audit", "checking", "savings");
    assertThat(totalAt(2)).isEqualTo(TOTAL);
  }
}
