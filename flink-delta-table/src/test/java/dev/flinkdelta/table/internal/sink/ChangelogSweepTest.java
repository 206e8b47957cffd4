package dev.flinkdelta.table.internal.sink;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.table.testing.CatalogTestBase;
import dev.flinkdelta.table.testing.SqlSession;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * A random changelog through a streaming query leaves a keyed table with the rows that the same
 * query gives in batch. {@code -Dseeds=N} runs more, and {@code -DfirstSeed=N} others.
 */
class ChangelogSweepTest extends CatalogTestBase {
  /**
   * A query of the columns k, a, b and rev, with k as its key.
   *
   * @param resumes whether it keeps no rows, and so can start in the middle of a changelog
   * @param rises whether the rev of a key's row never falls, as an ordering column must not
   */
  private record Query(String sql, boolean resumes, boolean rises) {}

  private static final List<Query> QUERIES =
      List.of(
          new Query("SELECT id, grp, amount, rev FROM orders WHERE amount > 3", true, true),
          new Query(
              "SELECT grp, COUNT(*), SUM(amount), 0 FROM orders GROUP BY grp HAVING SUM(amount) > 14",
              false,
              true),
          new Query(
              "SELECT o.id, o.amount, g.amount, o.rev FROM orders o JOIN teams g ON o.grp = g.id WHERE o.amount <> g.amount",
              false,
              true),
          new Query(
              "SELECT id, grp, n, rev FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY grp ORDER BY amount DESC, id) n FROM orders) WHERE n <= 2",
              false,
              true),
          new Query(
              "SELECT grp, id, amount, rev FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY grp ORDER BY rev DESC) n FROM orders) WHERE n = 1",
              false,
              false),
          new Query(
              "SELECT o.id, o.amount, g.amount, o.rev FROM orders o LEFT JOIN teams g ON o.grp = g.id",
              false,
              true),
          new Query(
              "SELECT id * 10 + grp, id, amount, rev FROM orders WHERE amount < 8", true, true),
          new Query(
              "SELECT id, grp, amount, rev FROM orders WHERE grp IN (SELECT id FROM teams WHERE amount > 3)",
              false,
              true),
          new Query(
              "SELECT grp * 10 + n, id, amount, rev FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY grp ORDER BY amount, id) n FROM orders) WHERE n <= 3",
              false,
              false));

  private final Debezium orders = new Debezium();
  private final Debezium teams = new Debezium();

  static IntStream seeds() {
    int first = Integer.getInteger("firstSeed", 0);
    return IntStream.range(first, first + Integer.getInteger("seeds", 5));
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void theTableEqualsTheQueryInBatch(int seed) throws Exception {
    Random random = new Random(seed * 0x9E3779B97F4A7C15L);
    Query query = QUERIES.get(seed % QUERIES.size());
    boolean keyed = random.nextBoolean();
    boolean filled = random.nextBoolean();
    String options = "'delta.enableChangeDataFeed' = '" + random.nextBoolean() + "'";
    if (query.rises() && random.nextBoolean()) {
      options += ", 'sink.ordering-column' = 'rev'";
    }
    if (random.nextBoolean()) {
      options += ", 'sink.dead-letter-path' = " + SqlSession.literal(outside.resolve("dead"));
    }
    sql.run(
        "CREATE TABLE t (k BIGINT, a BIGINT, b BIGINT, rev INT, PRIMARY KEY (k) NOT ENFORCED) WITH (%s)"
            .formatted(options));

    change(random, 40);
    // How a join's inputs interleave decides which rows it ever emits. One that it never emits it
    // cannot retract, so its table starts with rows whose keys it is sure to write: the final ones.
    boolean joins = query.sql().contains("teams");
    if (filled && !joins) {
      batch().run("INSERT INTO t " + query.sql());
      if (query.resumes()) {
        orders.forgetEvents();
      }
    }
    change(random, 20 + random.nextInt(200));
    if (filled && joins) {
      batch()
          .run("INSERT INTO t SELECT k, -1, -1, 0 FROM (%s) q (k, a, b, c)".formatted(query.sql()));
    }
    SqlSession.streaming()
        .withCatalog(warehouse)
        .set("parallelism.default", String.valueOf(1 + random.nextInt(3)))
        .set("execution.checkpointing.unaligned.enabled", String.valueOf(random.nextBoolean()))
        .run(orders.changes("orders", outside, keyed), teams.changes("teams", outside, keyed))
        .run("INSERT INTO t " + query.sql());

    assertThat(sql.query("SELECT * FROM t"))
        .as("%s, source key %s, filled %s, %s", query.sql(), keyed, filled, options)
        .containsExactlyInAnyOrderElementsOf(batch().query(query.sql()));
  }

  private void change(Random random, int count) {
    for (int i = 0; i < count; i++) {
      boolean team = random.nextInt(5) == 0;
      Debezium table = team ? teams : orders;
      int id = random.nextInt(team ? 5 : 24);
      if (random.nextInt(4) == 0) {
        table.delete(id);
      } else {
        table.put(id, random.nextInt(5), random.nextInt(10));
      }
    }
  }

  private SqlSession batch() throws Exception {
    return newSession().run(orders.snapshot("orders", outside), teams.snapshot("teams", outside));
  }
}
