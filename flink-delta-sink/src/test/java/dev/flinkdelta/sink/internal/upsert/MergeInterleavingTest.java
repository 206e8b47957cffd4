package dev.flinkdelta.sink.internal.upsert;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.core.ConcurrentCommitException;
import dev.flinkdelta.core.internal.log.Commit;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.testing.FaultyStorage;
import dev.flinkdelta.core.testing.MemoryTempDir;
import dev.flinkdelta.rows.internal.compact.CompactionCommit;
import dev.flinkdelta.rows.internal.index.UpsertKey;
import dev.flinkdelta.rows.internal.merge.MergeSettings;
import dev.flinkdelta.sink.internal.upsert.ItemTable.Change;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.LongPredicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Two jobs merge into one table, while a third writer deletes, updates and compacts. Checkpoints,
 * commits, lost races, restarts and rescaling interleave at random, and every version and its
 * change feed are compared with a map. {@code -Dseeds=N} runs more.
 */
class MergeInterleavingTest {
  private static final int KEYS = 40;
  private static final int STEPS = Integer.getInteger("steps", 36);
  private static final BitSet NOTE = BitSet.valueOf(new long[] {0b10});

  private record Step(Item item, boolean delete) {}

  private record Unlanded(UpsertRig.Checkpoint checkpoint, List<Step> steps) {}

  private record Job(UpsertRig rig, Deque<Unlanded> unlanded) {}

  private final Map<Long, Item> model = new HashMap<>();
  private final List<Job> jobs = new ArrayList<>();
  private final List<Supplier<CompactionCommit.Result>> compactions = new ArrayList<>();

  @TempDir(factory = MemoryTempDir.class)
  Path folder;

  private Random random;
  private ItemEngine engine;
  private ItemTable table;
  private int clock;
  private int racesToLose;
  private Job rival;

  static IntStream seeds() {
    return IntStream.range(Integer.getInteger("firstSeed", 0), Integer.getInteger("seeds", 12));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void everyVersionMatchesTheModel(int seed) throws IOException {
    random = new Random(97L * seed + 5);
    engine = ItemEngine.values()[seed % ItemEngine.values().length];
    table =
        new ItemTable(
            FaultyStorage.at(folder, this::race),
            engine.propertiesWith(
                "delta.enableChangeDataFeed=true",
                "delta.columnMapping.mode=" + (random.nextBoolean() ? "name" : "none"),
                "delta.enableRowTracking=" + (random.nextInt(4) == 0)));
    UpsertKey key =
        new UpsertKey(
            List.of("id"),
            engine == ItemEngine.UNCHANGED_VALUES ? List.of("revision") : List.of(),
            false,
            MergeSettings.of(table.log().latest().metadata()).planName());
    try (UpsertRig first = new UpsertRig(table, key, 2, true, new KeptRejections(false));
        UpsertRig second = new UpsertRig(table, key, 1, true, new KeptRejections(seed % 4 == 0))) {
      jobs.add(new Job(first, new ArrayDeque<>()));
      jobs.add(new Job(second, new ArrayDeque<>()));
      for (int step = 0; step < STEPS; step++) {
        Job job = jobs.get(random.nextInt(2));
        switch (random.nextInt(16)) {
          case 0, 1, 2, 3, 4 -> checkpoint(job);
          case 5, 6, 7, 8, 9 -> commit(job, random.nextInt(3));
          case 10, 11 -> restart(job);
          case 12 -> statement();
          case 13, 14 -> compactions.add(table.startCompaction());
          default -> finishCompaction();
        }
      }
      for (Job job : jobs) {
        checkpoint(job);
        while (!job.unlanded().isEmpty()) {
          commit(job, 1);
        }
      }
    }
    assertThat(model).isNotEmpty();
  }

  private void checkpoint(Job job) throws IOException {
    List<Step> steps = new ArrayList<>();
    for (int left = 1 + random.nextInt(random.nextBoolean() ? 10 : 100); left > 0; left--) {
      steps.add(write(job));
    }
    job.unlanded().add(new Unlanded(job.rig().checkpoint(), steps));
  }

  private Step write(Job job) throws IOException {
    Step step = new Step(randomItem(), engine.takesDeletes() && random.nextInt(6) == 0);
    boolean keepsNote = engine == ItemEngine.UNCHANGED_VALUES && step.item().note() == null;
    job.rig()
        .write(
            step.item().as(step.delete() ? RowKind.DELETE : RowKind.INSERT),
            keepsNote ? NOTE : new BitSet());
    return step;
  }

  private void commit(Job job, int races) throws IOException {
    List<Unlanded> together =
        job.unlanded().stream().limit(random.nextInt(4) == 0 ? 2 : 1).toList();
    if (together.isEmpty()) {
      return;
    }
    if (races > 0) {
      racesToLose = races;
      rival = jobs.get(1 - jobs.indexOf(job));
    }
    Snapshot read = table.log().latest();
    Commit commit = job.rig().commit(read, together.stream().map(Unlanded::checkpoint).toList());
    assertThat(commit.version()).isGreaterThan(read.version() + races);
    Map<Long, Item> before = new HashMap<>(model);
    together.forEach(next -> job.unlanded().remove().steps().forEach(this::apply));
    checkRows();
    checkFeed(before);
  }

  /** Takes the version that a job has just worked out its actions for. */
  private void race(FaultyStorage.Call call, Location file) throws IOException {
    if (call != FaultyStorage.Call.PUT_IF_ABSENT || racesToLose == 0) {
      return;
    }
    int left = racesToLose - 1;
    racesToLose = 0;
    if (random.nextInt(3) == 0) {
      compactions.add(table.startCompaction());
      finishCompaction();
    } else if (random.nextBoolean()) {
      checkpoint(rival);
      commit(rival, 0);
    }
    if (!Files.exists(Path.of(file.path()))) {
      statement();
    }
    racesToLose = left;
  }

  private void apply(Step step) {
    Item in = step.item();
    model.compute(
        in.id(), (id, old) -> step.delete() ? null : old == null ? in : engine.merge(old, in));
  }

  /** A row that changed and changed back may be listed as an update to itself. */
  private void checkFeed(Map<Long, Item> before) throws IOException {
    Map<Long, List<Change>> feed =
        table.lastChanges().stream().collect(Collectors.groupingBy(change -> change.item().id()));
    for (long id = 0; id < KEYS; id++) {
      Item old = before.get(id);
      Item now = model.get(id);
      List<Change> expected = new ArrayList<>();
      if (old != null && (!old.equals(now) || feed.containsKey(id))) {
        expected.add(new Change(now == null ? "delete" : "update_preimage", old));
      }
      if (now != null && (!now.equals(old) || feed.containsKey(id))) {
        expected.add(new Change(old == null ? "insert" : "update_postimage", now));
      }
      assertThat(feed.getOrDefault(id, List.of())).containsExactlyInAnyOrderElementsOf(expected);
    }
  }

  /** Loses the changes since the last checkpoint, and comes back with other writers and budget. */
  private void restart(Job job) throws IOException {
    write(job);
    int writers = 1 + random.nextInt(3);
    job.rig().restart(writers, new long[] {1, 40 << 10, 1 << 30}[random.nextInt(3)]);
    // As Flink's adaptive scheduler may, deal the keys in other shares than the writers expect.
    boolean uneven = writers == 2 && random.nextBoolean();
    job.rig().dealGroups(group -> uneven ? (group < 9 ? 0 : 1) : group * writers / 12);
  }

  /** Deletes some keys, and updates or inserts others, as a MERGE does. */
  private void statement() throws IOException {
    long from = random.nextInt(KEYS - 8);
    LongPredicate touched = id -> id >= from && id < from + 8;
    List<Item> written =
        LongStream.range(from, from + 8)
            .filter(id -> random.nextBoolean())
            .mapToObj(id -> new Item("eu", "s" + clock++, id, random.nextInt(30)))
            .toList();
    table.merge(touched, written);
    model.keySet().removeIf(touched::test);
    written.forEach(item -> model.put(item.id(), item));
    checkRows();
  }

  private void finishCompaction() throws IOException {
    if (!compactions.isEmpty()) {
      try {
        compactions.remove(random.nextInt(compactions.size())).get();
      } catch (ConcurrentCommitException e) {
        assertThat(e).hasMessageContaining("removed or rewritten the same files");
      }
      checkRows();
    }
  }

  private void checkRows() throws IOException {
    assertThat(table.rows()).containsExactlyInAnyOrderElementsOf(model.values());
  }

  private Item randomItem() {
    clock++;
    return new Item(
        random.nextInt(3) == 0 ? "us" : "eu",
        random.nextInt(3) == 0 ? null : "n" + clock,
        random.nextInt(KEYS),
        random.nextInt(30));
  }
}
