package dev.flinkdelta.source.internal.lookup;

import static dev.flinkdelta.format.testing.ModelTable.row;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.format.testing.ModelTable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Changes a table at random while another thread looks rows up. Each answer must be that of one
 * version which the task held during the lookup.
 */
class LookupModelTest {
  private static final int STEPS = 25;
  private static final int IDS = 300;
  private static final List<List<Integer>> KEYS =
      List.of(List.of(0), List.of(2), List.of(2, 0), List.of(1));
  private static final List<String> BUDGETS = List.of("1 gb", "40 kb", "1 b");

  private record Answer(long from, long to, List<Object> key, List<List<Object>> rows) {}

  private final List<Map<List<Object>, List<List<Object>>>> versions = new ArrayList<>();
  private final List<Runnable> restores = new ArrayList<>();
  private List<Integer> keyFields;
  private ModelTable table;
  @TempDir Path dir;

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("seeds", 4));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void everyLookupSeesOneWholeVersion(int seed) throws Exception {
    Random random = new Random(seed);
    keyFields = KEYS.get(seed % KEYS.size());
    table =
        new ModelTable(
                dir,
                ModelTable.SCHEMA,
                random.nextBoolean() ? List.of("p") : List.of(),
                "delta.enableDeletionVectors",
                String.valueOf(seed % 5 != 2))
            .withSmallRowGroups();
    remember();
    table.append(rows(random, 2000));
    remember();
    LookupSpec spec =
        LookupTask.spec(
            table,
            keyFields,
            "row-store.size",
            BUDGETS.get(seed % BUDGETS.size()),
            "lookup.cache.max-rows",
            "200");
    // Keys of other shares come too, so the task keeps widening its share and narrowing it again.
    KeyShare share = seed % 7 == 3 ? new KeyShare(1, 1, 5) : KeyShare.ALL;
    try (LookupTask task = new LookupTask(spec, share, Duration.ofMillis(1))) {
      AtomicBoolean done = new AtomicBoolean();
      Random ofReader = new Random(random.nextLong());
      FutureTask<List<Answer>> reader =
          new FutureTask<>(
              () -> {
                List<Answer> answers = new ArrayList<>();
                do {
                  answers.add(ask(task, keyOf(rows(ofReader, 1).get(0))));
                  Thread.sleep(1);
                } while (!done.get());
                return answers;
              });
      new Thread(reader).start();
      try {
        for (int step = 1; step <= STEPS; step++) {
          change(random);
          remember();
          if (random.nextInt(3) > 0 || step == STEPS) {
            task.catchUpWith(table);
            checkSome(task, random, share);
          }
        }
      } finally {
        done.set(true);
      }
      reader.get().forEach(this::check);
    }
  }

  private void change(Random random) {
    long modulus = 2 + random.nextInt(30);
    Predicate<List<Object>> some = row -> Objects.hashCode(row.get(0)) % modulus == 1;
    switch (random.nextInt(12)) {
      case 0, 1, 2 -> table.append(rows(random, 1 + random.nextInt(200)));
      case 3, 4, 5, 6 -> table.update(some, random.nextInt(3));
      case 7, 8 -> table.delete(some);
      case 9 -> table.compact();
      case 10 -> restores.get(1 + random.nextInt(restores.size() - 1)).run();
      default -> table.overwrite(rows(random, random.nextInt(2500)));
    }
  }

  /** Most rows have the same {@code p}, and every column has NULLs. */
  private static List<List<Object>> rows(Random random, int count) {
    List<List<Object>> rows = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      List<Object> row =
          row(
              (long) random.nextInt(IDS),
              random.nextInt(40),
              random.nextInt(4) > 0 ? "most" : "p" + random.nextInt(2));
      if (random.nextInt(20) == 0) {
        row.set(random.nextInt(3), null);
      }
      rows.add(row);
    }
    return rows;
  }

  private List<Object> keyOf(List<Object> row) {
    return keyFields.stream().map(row::get).toList();
  }

  private void remember() {
    Map<List<Object>, List<List<Object>>> byKey = new HashMap<>();
    table.rows().stream()
        .filter(row -> !keyOf(row).contains(null))
        .forEach(row -> byKey.computeIfAbsent(keyOf(row), key -> new ArrayList<>()).add(row));
    // A change that touches no row makes no version.
    if (versions.size() == table.snapshot().version()) {
      versions.add(byKey);
    }
    restores.add(table.restorePoint());
  }

  private static Answer ask(LookupTask task, List<Object> key) throws IOException {
    long from = task.gauge("cachedVersion");
    List<List<Object>> rows = task.lookup(key.toArray());
    return new Answer(from, task.gauge("cachedVersion"), key, rows);
  }

  private void checkSome(LookupTask task, Random random, KeyShare share) throws IOException {
    for (List<Object> row : rows(random, 5)) {
      check(ask(task, keyOf(row)));
    }
    if (share.equals(KeyShare.ALL)) {
      assertThat(task.gauge("numCachedRecords"))
          .isEqualTo(
              versions.get(versions.size() - 1).values().stream().mapToLong(List::size).sum());
    }
  }

  private void check(Answer answer) {
    assertThat(versions.subList((int) answer.from, (int) answer.to + 1))
        .map(version -> counted(version.getOrDefault(answer.key, List.of())))
        .as("%s in versions %d to %d", answer.key, answer.from, answer.to)
        .contains(counted(answer.rows));
  }

  private static Map<List<Object>, Long> counted(List<List<Object>> rows) {
    return rows.stream().collect(Collectors.groupingBy(row -> row, Collectors.counting()));
  }
}
