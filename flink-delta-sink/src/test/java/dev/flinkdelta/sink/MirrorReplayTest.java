package dev.flinkdelta.sink;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.testing.FaultyStorage;
import dev.flinkdelta.core.testing.FaultyStorage.Call;
import dev.flinkdelta.format.testing.TestCluster;
import dev.flinkdelta.sink.testing.Binlog;
import dev.flinkdelta.sink.testing.Feed;
import dev.flinkdelta.sink.testing.Job;
import dev.flinkdelta.sink.testing.Lake;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * A random history of one table, with every kind of statement, is delivered late and twice to a job
 * that keeps dying. The table must end as the model does.
 */
@ExtendWith(TestCluster.class)
class MirrorReplayTest {
  private static final String TABLE = "shop.t";
  private static final int ROUNDS = 8;

  @TempDir Path folder;
  private final Map<Integer, Map<String, Integer>> model = new TreeMap<>();
  private final List<String> columns = new ArrayList<>(List.of("a", "b"));

  /** Whether updates leave out values, which is right only if none of them is late. */
  private boolean placeholders;

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("seeds", 6));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void theTableEndsAsTheDatabaseDoes(int seed) throws Exception {
    Random random = new Random(seed);
    placeholders = seed % 3 == 2;
    AtomicInteger untilFault = new AtomicInteger(-1);
    String warehouse =
        FaultyStorage.at(
            folder,
            (call, file) -> {
              boolean matters =
                  call == Call.CREATE
                      || call == Call.PUT_IF_ABSENT
                      || call == Call.AFTER_PUT_IF_ABSENT;
              if (matters && untilFault.getAndDecrement() == 0) {
                throw new IllegalStateException("Injected " + call + " at " + file);
              }
            });
    Binlog log = new Binlog(seed % 2 == 0);
    Feed<String> feed = Lake.feed();
    Job job =
        Lake.start(
            Job.restarting(Job.streaming()),
            feed,
            Lake.sink(warehouse)
                .option("delta.enableChangeDataFeed", String.valueOf(seed % 4 > 1)));
    List<String> sent = new ArrayList<>();
    List<String> late = new ArrayList<>();
    for (int round = 0; round < ROUNDS; round++) {
      List<String> records = new ArrayList<>(late);
      late.clear();
      for (int i = 0; i < 40; i++) {
        change(log, random);
        for (String record : log.take()) {
          // Rows may be late, but they do not overtake a change of their table's columns.
          (!placeholders && random.nextInt(6) == 0 && !record.matches(".*(ALTER|DROP) TABLE.*")
                  ? late
                  : records)
              .add(record);
        }
        if (!sent.isEmpty() && random.nextInt(4) == 0) {
          records.add(sent.get(random.nextInt(sent.size())));
        }
      }
      sent.addAll(records);
      untilFault.set(random.nextInt(20));
      job.checkpoint(feed.add(records));
    }
    feed.add(late).add(sent).end();
    job.finish();

    Lake lake = new Lake(folder);
    assertThat(lake.rowsAtCut(TABLE, lake.newestCut("shop")))
        .map(MirrorReplayTest::values)
        .containsExactlyInAnyOrderElementsOf(model.values());
    assertThat(lake.table(TABLE).latest().schema().names())
        .isSubsetOf(Stream.concat(columns.stream(), Stream.of("id", "_source_position")).toList());
  }

  private static Map<String, Integer> values(String row) {
    Map<String, Integer> values = new HashMap<>();
    Json.map(Json.parse(row.replace('\'', '"')))
        .forEach((name, v) -> values.put(name, Integer.valueOf(v)));
    return values;
  }

  private void change(Binlog log, Random random) {
    log.table(
        TABLE,
        "id:int32!" + columns.stream().map(c -> "," + c + ":int32").collect(Collectors.joining()));
    int id = random.nextInt(25);
    int kind = random.nextInt(100);
    String name = String.valueOf((char) ('a' + random.nextInt(5)));
    if (kind < 70) {
      Map<String, Integer> row = new TreeMap<>(Map.of("id", id));
      columns.forEach(column -> row.put(column, random.nextInt(1000)));
      ObjectNode json = Json.MAPPER.valueToTree(row);
      if (placeholders && model.containsKey(id) && columns.contains(name)) {
        json.put(name, "__debezium_unavailable_value");
        row.compute(name, (column, unsent) -> model.get(id).get(column));
      }
      int moved = random.nextInt(100);
      boolean movesKey = !model.containsKey(id) && model.remove(moved) != null;
      log.change("u", TABLE, "{'id':" + (movesKey ? moved : id) + "}", json.toString());
      model.put(id, row);
    } else if (kind < 85) {
      log.delete(TABLE, "{'id':" + id + "}");
      model.remove(id);
    } else if (kind < 88) {
      log.ddl("shop", kind == 85 ? "DROP TABLE t" : "TRUNCATE t");
      model.clear();
    } else if (columns.contains(name)) {
      if (kind < 94) {
        log.ddl("shop", "ALTER TABLE t DROP " + name);
        columns.remove(name);
        model.values().forEach(row -> row.remove(name));
      }
    } else if (kind < 94 || columns.isEmpty()) {
      columns.add(name);
    } else {
      String old = columns.set(random.nextInt(columns.size()), name);
      log.ddl("shop", "ALTER TABLE t RENAME COLUMN " + old + " TO " + name);
      model.values().stream()
          .filter(row -> row.containsKey(old))
          .forEach(row -> row.put(name, row.remove(old)));
    }
  }
}
