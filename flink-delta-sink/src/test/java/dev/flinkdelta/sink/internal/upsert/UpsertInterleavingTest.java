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
import dev.flinkdelta.sink.internal.upsert.ItemTable.Change;
import dev.flinkdelta.sink.internal.upsert.ItemTable.Tracked;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Interleaves checkpoints, commits, lost races, restarts, compactions and other writers at random,
 * and compares every version and its change feed and its row ids with a map. {@code -Dseeds=N} runs
 * more, and {@code -Dsteps=N} longer ones.
 */
class UpsertInterleavingTest {
  private static final int KEYS = 60;
  private static final int STEPS = Integer.getInteger("steps", 30);

  private record Step(Item item, boolean delete) {}

  private record Unlanded(UpsertRig.Checkpoint checkpoint, List<Step> steps) {}

  private final Map<Object, Item> model = new HashMap<>();
  private final Map<Object, Integer> tombstones = new HashMap<>();
  private final Set<Long> usedRowIds = new HashSet<>();
  private final Deque<Unlanded> unlanded = new ArrayDeque<>();
  private final List<Supplier<CompactionCommit.Result>> compactions = new ArrayList<>();

  @TempDir(factory = MemoryTempDir.class)
  Path folder;

  private Random random;
  private ItemTable table;
  private UpsertRig rig;
  private boolean ordered;
  private boolean composite;
  private boolean tracksRows;
  private Map<Item, Tracked> tracked = Map.of();
  private int clock;
  private int racesToLose;
  private int racesLost;
  private boolean racing;

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("seeds", 24));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void everyVersionMatchesTheModel(int seed) throws IOException {
    random = new Random(31L * seed + 7);
    ordered = seed % 2 == 1;
    composite = seed % 4 >= 2;
    tracksRows = seed % 8 >= 4;
    String mapping = seed % 3 == 0 ? "name" : "none";
    table =
        new ItemTable(
            FaultyStorage.at(folder, this::race),
            "delta.enableChangeDataFeed",
            "true",
            "delta.columnMapping.mode",
            mapping,
            "delta.enableRowTracking",
            String.valueOf(tracksRows),
            "delta.checkpointInterval",
            seed % 5 == 0 ? "10" : "1000");
    List<String> columns = composite ? List.of("region", "id") : List.of("id");
    try (UpsertRig started =
        new UpsertRig(table, new UpsertKey(columns, ordered ? "revision" : null), 2)) {
      rig = started;
      for (int step = 0; step < STEPS; step++) {
        switch (random.nextInt(14)) {
          case 0, 1, 2, 3 -> checkpoint();
          case 4, 5, 6, 7 -> commit();
          case 8 -> restart();
          case 9 -> otherWriter();
          case 10, 11 -> compactions.add(table.startCompaction());
          default -> finishCompaction();
        }
      }
      checkpoint();
      while (!unlanded.isEmpty()) {
        commit();
      }
    }
    assertThat(model).isNotEmpty();
    assertThat(racesLost).isPositive();
  }

  private void checkpoint() throws IOException {
    List<Step> steps = new ArrayList<>();
    for (int left = random.nextInt(random.nextBoolean() ? 10 : 120); left > 0; left--) {
      Step step = new Step(randomItem(), random.nextInt(4) == 0);
      // In a job, the tombstones ahead of the writers drop these.
      if (!ordered || step.item().revision() >= tombstones.getOrDefault(key(step.item()), 0)) {
        if (step.delete()) {
          tombstones.put(key(step.item()), step.item().revision());
        }
        rig.write(step.item().as(step.delete() ? RowKind.DELETE : RowKind.UPDATE_AFTER));
        steps.add(step);
      }
    }
    UpsertRig.Checkpoint checkpoint = rig.checkpoint();
    if (!checkpoint.attachments().isEmpty()) {
      unlanded.add(new Unlanded(checkpoint, steps));
    }
  }

  private void commit() throws IOException {
    List<Unlanded> together = unlanded.stream().limit(random.nextInt(4) == 0 ? 2 : 1).toList();
    if (together.isEmpty()) {
      return;
    }
    int races = racesLost == 0 ? 1 : random.nextInt(3);
    racesToLose = races;
    Snapshot read = table.log().latest();
    Commit commit = rig.commit(read, together.stream().map(Unlanded::checkpoint).toList());
    assertThat(racesToLose).isZero();
    assertThat(commit.version()).isGreaterThan(read.version() + races);
    racesLost += races;
    Map<Object, Item> before = new HashMap<>(model);
    together.forEach(next -> unlanded.remove().steps().forEach(this::apply));
    checkRows(before);
    assertThat(table.lastChanges()).containsExactlyInAnyOrderElementsOf(changesSince(before));
  }

  /** Takes the version that the upsert has just worked out its actions for. */
  private void race(FaultyStorage.Call call, Location file) throws IOException {
    if (call != FaultyStorage.Call.PUT_IF_ABSENT || racesToLose == 0 || racing) {
      return;
    }
    racing = true;
    racesToLose--;
    if (random.nextInt(3) == 0) {
      compactions.add(table.startCompaction());
      finishCompaction();
    }
    if (!Files.exists(Path.of(file.path()))) {
      otherWriter();
    }
    racing = false;
  }

  private void apply(Step step) {
    Item old = model.get(key(step.item()));
    if (!ordered || old == null || old.revision() <= step.item().revision()) {
      model.compute(key(step.item()), (key, item) -> step.delete() ? null : step.item());
    }
  }

  private List<Change> changesSince(Map<Object, Item> before) {
    List<Change> changes = new ArrayList<>();
    before.forEach(
        (key, old) -> {
          if (!old.equals(model.get(key))) {
            changes.add(new Change(model.containsKey(key) ? "update_preimage" : "delete", old));
          }
        });
    model.forEach(
        (key, item) -> {
          if (!item.equals(before.get(key))) {
            changes.add(new Change(before.containsKey(key) ? "update_postimage" : "insert", item));
          }
        });
    return changes;
  }

  private void restart() throws IOException {
    rig.upsert(randomItem());
    rig.restart(1 + random.nextInt(3));
  }

  private void otherWriter() throws IOException {
    long id = random.nextInt(KEYS - 10);
    List<Item> written = new ArrayList<>();
    // A late change that a writer has dropped stays dropped, so here revisions only rise.
    if (ordered && !unlanded.isEmpty()) {
      model.values().stream()
          .filter(old -> old.id() >= id && old.id() < id + 10)
          .map(old -> new Item(old.region(), "m" + clock++, old.id(), old.revision() + 40))
          .forEach(written::add);
    }
    Item fresh = randomItem();
    if (!model.containsKey(key(fresh))) {
      written.add(fresh);
    }
    table.merge(other -> other >= id && other < id + 10, written);
    model.values().removeIf(old -> old.id() >= id && old.id() < id + 10);
    written.forEach(item -> model.put(key(item), item));
    checkRows(Map.of());
  }

  private void finishCompaction() throws IOException {
    if (!compactions.isEmpty()) {
      try {
        compactions.remove(random.nextInt(compactions.size())).get();
      } catch (ConcurrentCommitException e) {
        assertThat(e).hasMessageContaining("removed or rewritten the same files");
      }
      checkRows(Map.of());
    }
  }

  /** Takes the rows whose ids the last commit had to hand on if it updated them. */
  private void checkRows(Map<Object, Item> updatable) throws IOException {
    assertThat(table.rows()).containsExactlyInAnyOrderElementsOf(model.values());
    if (!tracksRows) {
      return;
    }
    long version = table.log().latest().version();
    Map<Item, Tracked> before = tracked;
    tracked = table.trackedRows();
    tracked.forEach(
        (item, now) -> {
          Item old = updatable.get(key(item));
          if (before.containsKey(item)) {
            assertThat(now).as("untouched %s", item).isEqualTo(before.get(item));
          } else if (old != null) {
            assertThat(now)
                .as("updated %s", item)
                .isEqualTo(new Tracked(before.get(old).rowId(), version));
          } else {
            assertThat(usedRowIds.add(now.rowId())).as("inserted %s has a fresh id", item).isTrue();
            assertThat(now.commitVersion()).isEqualTo(version);
          }
        });
  }

  private Item randomItem() {
    clock++;
    String region = random.nextInt(3) == 0 ? "us" : "eu";
    return new Item(region, "n" + clock, random.nextInt(KEYS), clock / 10 + random.nextInt(30));
  }

  private Object key(Item item) {
    return composite ? item.region() + item.id() : item.id();
  }
}
