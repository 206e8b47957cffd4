package dev.flinkdelta.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.StatementSet;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * The same random changes give the same rows in each engine here and in Paimon. {@code -Dseeds=N}
 * runs more.
 */
class SameRowsAsPaimonTest {
  private static final int KEYS = 25;
  private static final String COLUMNS =
      "id INT NOT NULL, a INT, b INT, s1 INT, s2 INT, factor DOUBLE, amount DECIMAL(10, 2), word STRING, flag BOOLEAN, list ARRAY<INT>, pairs MAP<INT, INT>";
  private static final TypeInformation<Row> TYPE =
      Types.ROW_NAMED(
          new String[] {
            "id", "a", "b", "s1", "s2", "factor", "amount", "word", "flag", "list", "pairs"
          },
          Types.INT,
          Types.INT,
          Types.INT,
          Types.INT,
          Types.INT,
          Types.DOUBLE,
          Types.BIG_DEC,
          Types.STRING,
          Types.BOOLEAN,
          Types.OBJECT_ARRAY(Types.INT),
          Types.MAP(Types.INT, Types.INT));

  /**
   * A table's options.
   *
   * @param retracts whether its changes include deletes
   * @param options each as key=value, where "a:sum" stands for a column's function
   */
  private record Case(boolean retracts, String... options) {
    String with() {
      return Stream.of(options)
          .map(option -> option.replaceFirst("^(\\w+):", "fields.$1.aggregate-function="))
          .map(option -> "'" + option.replace("=", "' = '") + "'")
          .collect(Collectors.joining(", "));
    }
  }

  private static final List<Case> CASES =
      List.of(
          new Case(true, "merge-engine=deduplicate", "ignore-delete=true"),
          new Case(false, "sequence.field=s1,s2"),
          new Case(true, "merge-engine=first-row", "ignore-delete=true"),
          new Case(false, "merge-engine=partial-update"),
          new Case(
              true,
              "merge-engine=partial-update",
              "fields.s1.sequence-group=a,word",
              "fields.s2,b.sequence-group=flag,list"),
          new Case(
              true,
              "merge-engine=partial-update",
              "fields.s1.sequence-group=a,amount",
              "amount:sum"),
          new Case(
              false,
              "merge-engine=partial-update",
              "fields.s1.sequence-group=a,word",
              "a:max",
              "word:listagg"),
          new Case(
              false,
              "merge-engine=aggregation",
              "a:min",
              "b:max",
              "s1:first_value",
              "s2:first_non_null_value",
              "factor:product",
              "amount:sum",
              "word:listagg",
              "flag:bool_and",
              "list:collect",
              "pairs:merge_map"),
          new Case(
              false,
              "merge-engine=aggregation",
              "a:last_value",
              "word:listagg",
              "fields.word.distinct=true",
              "fields.word.list-agg-delimiter=;",
              "flag:bool_or",
              "list:collect",
              "fields.list.distinct=true"),
          new Case(
              true,
              "merge-engine=aggregation",
              "a:sum",
              "b:last_value",
              "s1:max",
              "fields.s1.ignore-retract=true",
              "factor:product",
              "amount:sum",
              "list:collect",
              "pairs:merge_map"));

  @TempDir Path folder;

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("seeds", 1));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void everyEngineGivesPaimonsRows(int seed) throws Exception {
    Random random = new Random(seed);
    List<Row> changes = new ArrayList<>();
    for (int i = 0; i < 12 * KEYS; i++) {
      // Paimon passes a key's only change by its merge function, so each key gets two.
      changes.add(
          i < 2 * KEYS
              ? row(RowKind.INSERT, i % KEYS, random)
              : row(
                  random.nextInt(5) == 0 ? RowKind.DELETE : RowKind.INSERT,
                  random.nextInt(KEYS),
                  random));
    }
    write("paimon", changes);
    // The second job merges into rows that it reads from the table.
    write("delta", changes.subList(0, 6 * KEYS));
    write("delta", changes.subList(6 * KEYS, changes.size()));
    Map<Integer, Set<String>> expected = read("paimon");
    Map<Integer, Set<String>> actual = read("delta");
    for (int i = 0; i < CASES.size(); i++) {
      assertThat(actual.get(i))
          .as(CASES.get(i).with())
          .hasSize(KEYS)
          .containsExactlyInAnyOrderElementsOf(expected.get(i));
    }
  }

  private static Row row(RowKind kind, int id, Random random) {
    Row row =
        Row.ofKind(
            kind,
            id,
            random.nextInt(100),
            random.nextInt(5),
            random.nextInt(5),
            random.nextInt(5),
            Math.pow(2, random.nextInt(3) - 1),
            BigDecimal.valueOf(random.nextInt(10_000), 2),
            "w" + random.nextInt(6),
            random.nextInt(6) > 0,
            new Integer[] {random.nextInt(4), random.nextInt(4)},
            Map.of(random.nextInt(4), random.nextInt(100)));
    IntStream.range(1, row.getArity())
        .filter(i -> random.nextInt(4) == 0)
        .forEach(i -> row.setField(i, null));
    return row;
  }

  private void write(String lake, List<Row> changes) throws Exception {
    StreamExecutionEnvironment streams =
        StreamExecutionEnvironment.getExecutionEnvironment().setParallelism(1);
    StreamTableEnvironment env = StreamTableEnvironment.create(streams);
    env.getConfig().set("table.exec.sink.upsert-materialize", "NONE");
    useCatalog(env, lake);
    ChangelogMode mode =
        ChangelogMode.newBuilder()
            .addContainedKind(RowKind.INSERT)
            .addContainedKind(RowKind.UPDATE_BEFORE)
            .addContainedKind(RowKind.UPDATE_AFTER)
            .addContainedKind(RowKind.DELETE)
            .build();
    List<Row> inserts = changes.stream().filter(row -> row.getKind() == RowKind.INSERT).toList();
    env.createTemporaryView(
        "changes",
        env.fromChangelogStream(
            streams.fromData(changes, TYPE), Schema.newBuilder().build(), mode));
    env.createTemporaryView("inserts", env.fromDataStream(streams.fromData(inserts, TYPE)));
    StatementSet all = env.createStatementSet();
    for (int i = 0; i < CASES.size(); i++) {
      Case table = CASES.get(i);
      String paimons =
          table.with().contains("first-row")
              ? ", 'bucket' = '1', 'changelog-producer' = 'lookup'"
              : ", 'bucket' = '1'";
      env.executeSql(
          "CREATE TABLE IF NOT EXISTS t%d (%s, PRIMARY KEY (id) NOT ENFORCED) WITH (%s%s)"
              .formatted(i, COLUMNS, table.with(), paimons));
      all.addInsertSql(
          "INSERT INTO t%d SELECT * FROM %s"
              .formatted(i, table.retracts() ? "changes" : "inserts"));
    }
    all.execute().await();
  }

  private Map<Integer, Set<String>> read(String lake) {
    TableEnvironment env = TableEnvironment.create(EnvironmentSettings.inBatchMode());
    env.getConfig().set("parallelism.default", "1");
    useCatalog(env, lake);
    String query =
        IntStream.range(0, CASES.size())
            .mapToObj("SELECT %1$d, * FROM t%1$d"::formatted)
            .collect(Collectors.joining(" UNION ALL "));
    Map<Integer, Set<String>> rows = new HashMap<>();
    env.executeSql(query)
        .collect()
        .forEachRemaining(
            row -> {
              int table = row.getFieldAs(0);
              Integer[] list = row.getFieldAs("list");
              // Paimon keeps distinct elements in the order of their hashes.
              if (list != null && CASES.get(table).with().contains("list.distinct")) {
                Arrays.sort(list);
              }
              rows.computeIfAbsent(table, absent -> new TreeSet<>()).add(row.toString());
            });
    return rows;
  }

  private void useCatalog(TableEnvironment env, String lake) {
    env.executeSql(
        "CREATE CATALOG lake WITH ('type' = '%s', 'warehouse' = '%s')"
            .formatted(lake, folder.resolve(lake)));
    env.useCatalog("lake");
  }
}
