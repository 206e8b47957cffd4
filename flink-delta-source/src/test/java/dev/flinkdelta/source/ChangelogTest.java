package dev.flinkdelta.source;

import static dev.flinkdelta.format.testing.ModelTable.ids;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.format.testing.ModelTable;
import dev.flinkdelta.format.testing.TestCluster;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Predicate;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@ExtendWith(TestCluster.class)
class ChangelogTest {
  @TempDir Path dir;
  @TempDir Path savepoints;

  /** What each key's changelog must be, from the table's rows after each commit. */
  private final Map<String, List<String>> expected = new HashMap<>();

  private Map<String, String> current = Map.of();

  @ParameterizedTest(name = "vectors {0}, feed {1}, unaligned {2}, remote {3}")
  @CsvSource({
    "false, false, false, false",
    "true, false, true, false",
    "true, true, false, false",
    "true, false, true, true"
  })
  void eachKeysChangesArriveInOrderThroughFailuresAndRescaling(
      String vectors, String feed, String unaligned, boolean remote) throws Exception {
    Random random = new Random(7);
    ModelTable table =
        new ModelTable(
            dir,
            ModelTable.SCHEMA,
            List.of("p"),
            "delta.enableDeletionVectors",
            vectors,
            "delta.enableChangeDataFeed",
            feed);
    note(table.append(ids(0, 300)));
    DeltaSourceBuilder source =
        DeltaSource.forContinuousRowData(remote ? table.remotePath() : table.path())
            .updateCheckIntervalMillis(10);
    Trouble trouble = Trouble.failing(2);
    StreamExecutionEnvironment env = Run.restarting(3);
    env.getCheckpointConfig().enableUnalignedCheckpoints(Boolean.parseBoolean(unaligned));
    Run first = new Run(trouble.after(source.buildChangelog(env, "t", "id")));
    while (trouble.failuresLeft() > 0 || table.snapshot().version() < 15) {
      change(table, random);
      first.until(() -> first.rows().size() > count() - 1500);
    }
    String savepoint = first.stop(savepoints);
    for (int i = 0; i < 8; i++) {
      change(table, random);
    }

    Run second = new Run(source.buildChangelog(Run.restoring(2, savepoint), "t", "id"));

    Map<String, List<String>> actual = new HashMap<>();
    for (String change : second.await(count())) {
      actual.computeIfAbsent(key(change), key -> new ArrayList<>()).add(change);
    }
    assertThat(actual).isEqualTo(expected);
  }

  @Test
  void withoutAKeyEqualRowsAreCountedAndUnreadColumnsChangeNothing() throws Exception {
    ModelTable table = ModelTable.create(dir).append(ids(0, 6));
    table.update(row -> true, 1).delete(row -> (Long) row.get(0) < 4);
    DeltaSourceBuilder source =
        DeltaSource.forBoundedRowData(table.path()).startingVersion(1).columnNames("p");

    List<String> changes = new Run(source.buildChangelog(Run.environment(3), "t")).finish();

    assertThat(changes).hasSize(10);
    assertThat(changes.stream().filter(change -> change.contains("p0")))
        .containsExactly("+I[p0]", "+I[p0]", "-D[p0]", "-D[p0]");
  }

  @Test
  void noCheckpointHoldsWatermarksOnTheirWayToTheOrderingOperator() {
    StreamExecutionEnvironment env = Run.environment(2);
    env.getCheckpointConfig().enableUnalignedCheckpoints();
    DeltaSource.forContinuousRowData(ModelTable.create(dir).path()).buildChangelog(env, "t", "id");

    assertThat(
            env.getStreamGraph().getStreamNodes().stream()
                .flatMap(node -> node.getInEdges().stream()))
        .singleElement()
        .matches(edge -> !edge.supportsUnalignedCheckpoints());
  }

  private void change(ModelTable table, Random random) {
    int version = (int) table.snapshot().version();
    int remainder = random.nextInt(4);
    Predicate<List<Object>> some = row -> (Long) row.get(0) % 4 == remainder;
    switch (random.nextInt(8)) {
      case 0 -> table.compact();
      case 1, 2 -> {
        note(table.delete(some));
        table.append(ids(0, 300).stream().filter(some).toList());
      }
      default -> table.update(some, version);
    }
    note(table);
  }

  private void note(ModelTable table) {
    Map<String, String> next = new HashMap<>();
    table.rows().forEach(row -> next.put(key(row.toString()), row.toString()));
    for (int id = 0; id < 300; id++) {
      String before = current.get(String.valueOf(id));
      String after = next.get(String.valueOf(id));
      List<String> log = expected.computeIfAbsent(String.valueOf(id), key -> new ArrayList<>());
      if (before == null && after != null) {
        log.add("+I" + after);
      } else if (before != null && after == null) {
        log.add("-D" + before);
      } else if (before != null && !before.equals(after)) {
        log.addAll(List.of("-U" + before, "+U" + after));
      }
    }
    current = next;
  }

  private int count() {
    return expected.values().stream().mapToInt(List::size).sum();
  }

  private static String key(String row) {
    return row.substring(row.indexOf('[') + 1, row.indexOf(','));
  }
}
