package dev.flinkdelta.sharing.internal.server;

import static dev.flinkdelta.sharing.internal.server.TestServer.CAPABILITIES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flinkdelta.core.internal.action.Action;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.testing.Logs;
import dev.flinkdelta.core.testing.SeekingStorage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Hints, pages and tokens of queries on a table that goes on changing. */
class QueryTest {
  @TempDir Path folder;

  private Snapshot table;
  private TestServer server;

  /** File N has the ids from 10 N to 10 N + 9 and the size N, in partition a, b or null. */
  @BeforeEach
  void start() {
    table =
        Logs.commit(
            Logs.create(folder.resolve("t")),
            IntStream.range(0, 12).mapToObj(QueryTest::file).toArray(Action[]::new));
    server =
        new TestServer(
            folder,
            "queryTablePageSizeLimit: 5\ndeltaTableCacheSize: 1\n"
                + TestServer.share(
                    "name: t, location: t", "name: history, location: t, historyShared: true"));
  }

  @AfterEach
  void stop() {
    server.close();
  }

  @Test
  void aStreamThatKeepsUpDoesNotPayForTheLogsLength() throws IOException {
    String path = SeekingStorage.at(folder.resolve("long"));
    Snapshot early = Logs.append(Logs.create(path), 120);
    server.close();
    server = TestServer.of(folder, "name: long, historyShared: true, location: '" + path + "'");
    long listedEarly = listedForLastChanges(early, 29_002, 29_003, 30_000);

    long listedLater = listedForLastChanges(Logs.append(early, 120), 59_002, 59_003, 60_000);

    assertThat(listedLater).isLessThan(listedEarly + 50);
  }

  private long listedForLastChanges(Snapshot tip, long... times) throws IOException {
    long start = System.currentTimeMillis();
    // As on S3, neighbours have the same time.
    for (int version = 0; version <= tip.version(); version++) {
      Files.setLastModifiedTime(
          Path.of(tip.log().commitFile(version).path()),
          FileTime.fromMillis(start + version / 4 * 1000L));
    }
    server.query("long", "{}");
    SeekingStorage.takeListed(tip.log().folder());
    Reply reply = server.query("long", "{\"startingVersion\": " + (tip.version() - 2) + "}");
    assertThat(
            reply.each("add", "/timestamp").stream()
                .mapToLong(time -> Long.parseLong(time) - start)
                .toArray())
        .containsExactly(times);
    return SeekingStorage.takeListed(tip.log().folder());
  }

  private static AddFile file(int n) {
    return AddFile.of(
        "f" + n,
        Collections.singletonMap("p", Arrays.asList("a", "b", null).get(n % 3)),
        n,
        1,
        "{\"numRecords\":10,\"minValues\":{\"id\":%d},\"maxValues\":{\"id\":%d},\"nullCount\":{\"id\":0}}"
            .formatted(10 * n, 10 * n + 9));
  }

  private List<Integer> files(ObjectNode body) {
    return numbers(server.call("POST", TestServer.table("t/query"), body.toString()));
  }

  private static List<Integer> numbers(Reply reply) {
    return reply.each("file", "/size").stream().map(Integer::valueOf).sorted().toList();
  }

  private static ObjectNode sql(String... hints) {
    return Json.object().set("predicateHints", Json.array(List.of(hints)));
  }

  private static ObjectNode json(JsonNode predicate) {
    return Json.object().put("jsonPredicateHints", predicate.toString());
  }

  private static JsonNode op(String name, JsonNode... children) {
    ObjectNode node = Json.object().put("op", name);
    node.putArray("children").addAll(List.of(children));
    return node;
  }

  private static JsonNode column(String name, String type) {
    return Json.object().put("op", "column").put("name", name).put("valueType", type);
  }

  private static JsonNode literal(Object value, String type) {
    return Json.object().put("op", "literal").put("value", value.toString()).put("valueType", type);
  }

  @Test
  void hintsLeaveOutFilesByPartitionAndByStatistics() {
    assertThat(files(sql("p = 'a'"))).containsExactly(0, 3, 6, 9);
    assertThat(files(sql("(`p` IS NULL)", "50 <= id"))).containsExactly(5, 8, 11);
    JsonNode isA = op("equal", column("P", "string"), literal("a", "string"));
    assertThat(files(json(op("not", isA)))).containsExactly(1, 4, 7, 10);
    assertThat(
            files(
                json(op("and", isA, op("greaterThan", literal(31, "int"), column("id", "long"))))))
        .containsExactly(0, 3);
  }

  @Test
  void aHintThatIsNotUnderstoodLeavesOutNothingAndTurnsTheLimitOff() {
    JsonNode strange = op("like", column("p", "string"), literal("a", "string"));
    List<ObjectNode> bodies =
        List.of(
            sql("nonsense ("),
            sql("absent = 1"),
            sql("p = lower('A')"),
            Json.object().put("jsonPredicateHints", "{oops"),
            json(op("not", strange)),
            json(op("or", strange, op("isNull", column("p", "string")))),
            json(op("lessThan", column("id", "string"), literal(2, "string"))),
            json(op("equal", column("id", "long"), literal("x", "long"))));
    for (ObjectNode body : bodies) {
      assertThat(files(body.put("limitHint", 1))).as(body.toString()).hasSize(12);
    }
  }

  @Test
  void aLimitCountsOnlyRowsThatSurelyMatch() {
    assertThat(files(Json.object().put("limitHint", 0))).isEmpty();
    assertThat(files(Json.object().put("limitHint", 21))).hasSize(3);
    assertThat(files(sql("p = 'b'").put("limitHint", 20))).hasSize(2).isSubsetOf(1, 4, 7, 10);
    assertThat(files(sql("id >= 99").put("limitHint", 2))).containsExactly(9, 10, 11);
  }

  private record Condition(JsonNode json, Function<Integer, Boolean> onId) {}

  /** A null result is SQL's unknown. */
  private static Condition random(Random random, int depth) {
    int value = random.nextInt(125);
    Function<Integer, String> p = id -> file(id / 10).partitionValues().get("p");
    return switch (random.nextInt(depth == 0 ? 4 : 7)) {
      case 0 ->
          new Condition(
              op("lessThanOrEqual", column("id", "long"), literal(value, "long")),
              id -> id <= value);
      case 1 -> new Condition(op("isNull", column("p", "string")), id -> p.apply(id) == null);
      case 2 ->
          new Condition(
              op("equal", column("p", "string"), literal("a", "string")),
              id -> p.apply(id) == null ? null : (Boolean) p.apply(id).equals("a"));
      case 3 -> new Condition(op("isOdd", column("id", "long")), id -> id % 2 == 1);
      case 4 -> not(random(random, depth - 1));
      default -> {
        Condition left = random(random, depth - 1);
        Condition right = random(random, depth - 1);
        Boolean decisive = random.nextBoolean();
        yield new Condition(
            op(decisive ? "or" : "and", left.json, right.json),
            id -> {
              List<Boolean> both = Arrays.asList(left.onId.apply(id), right.onId.apply(id));
              return both.contains(decisive)
                  ? decisive
                  : both.contains(null) ? null : (Boolean) !decisive;
            });
      }
    };
  }

  private static Condition not(Condition inner) {
    return new Condition(
        op("not", inner.json),
        inner.onId.andThen(value -> value == null ? null : (Boolean) !value));
  }

  @Test
  void noPredicateWithALimitLosesAMatchingRow() {
    Random random = new Random(8);
    for (int round = 0; round < 100; round++) {
      Condition condition = random(random, 3);
      int limit = random.nextInt(130);
      List<Integer> sent = files(json(condition.json).put("limitHint", limit));
      List<Integer> matching =
          IntStream.range(0, 120)
              .boxed()
              .filter(id -> Boolean.TRUE.equals(condition.onId.apply(id)))
              .toList();
      assertThat(matching.stream().filter(id -> sent.contains(id / 10)).count())
          .as("%s, limit %d", condition.json, limit)
          .isGreaterThanOrEqualTo(Math.min(limit, matching.size()));
    }
  }

  @Test
  void pagesStayOnTheirVersionThroughCommitsAndCheckpoints() {
    List<Integer> seen = new ArrayList<>();
    String token = "";
    int pages = 0;
    do {
      Reply page = server.query("t", "{'maxFiles':1000,'pageToken':'" + token + "'}");
      assertThat(page.version()).isOne();
      seen.addAll(numbers(page));
      token = page.first("endStreamAction").path("nextPageToken").asText();
      table = Logs.commit(table, file(pages++).remove(1, true));
      for (int i = 0; i < 9; i++) {
        table = Logs.commit(table, file(100 * pages + i));
      }
      assertThat(server.query("t", "{}").version()).isEqualTo(table.version());
    } while (!token.isEmpty());
    assertThat(pages).isEqualTo(3);
    assertThat(seen).containsExactlyInAnyOrderElementsOf(IntStream.range(0, 12).boxed().toList());
  }

  @Test
  void aPageTokenCarriesTheLimitAndFitsNoOtherQuery() {
    String token =
        server
            .query("t", "{'maxFiles':2,'limitHint':30}")
            .each("endStreamAction", "/nextPageToken")
            .get(0);
    Reply last = server.query("t", "{'maxFiles':2,'limitHint':30,'pageToken':'" + token + "'}");
    assertThat(last.all("file")).hasSize(1);
    assertThat(last.first("endStreamAction").has("nextPageToken")).isFalse();
    server.query("t", "{'pageToken':'" + token + "'}").invalid();
    server.query("history", "{'limitHint':30,'pageToken':'" + token + "'}").invalid();
    server.query("t", "{'limitHint':30,'pageToken':'0" + token.substring(1) + "'}").invalid();
  }

  @Test
  void aRefreshTokenPinsAVersionWithoutSharedHistoryUntilItExpires() {
    String token =
        server
            .query("t", "{'includeRefreshToken':true,'limitHint':1}")
            .each("endStreamAction", "/refreshToken")
            .get(0);
    Logs.append(table, 1);
    Reply again = server.query("t", "{'refreshToken':'" + token + "'}");
    assertThat(again.version()).isOne();
    assertThat(again.all("file")).hasSize(12);
    server.ahead = Duration.ofMinutes(61);
    assertThat(server.query("t", "{'refreshToken':'" + token + "'}").invalid()).contains("expired");
  }

  @Test
  void aTableThatIsRecreatedIsServedAfresh() throws IOException {
    String token =
        server
            .query("t", "{'includeRefreshToken':true}")
            .each("endStreamAction", "/refreshToken")
            .get(0);
    table.table().storage().deleteRecursively(table.table().root());
    Logs.commit(Logs.create(folder.resolve("t")), file(77));
    assertThat(files(Json.object())).containsExactly(77);
    server.query("t", "{'refreshToken':'" + token + "'}").invalid();
  }

  @Test
  void aFailureAfterTheFirstBytesNeverLooksLikeAWholeAnswer() {
    table =
        Logs.commit(
            table, IntStream.range(12, 500).mapToObj(QueryTest::file).toArray(Action[]::new));
    Logs.commit(table, Logs.file("../elsewhere", "a"));
    Reply told =
        server.query(
            "history", "{'startingVersion':0}", CAPABILITIES, "includeendstreamaction=true");
    assertThat(told.kinds()).endsWith("add", "endStreamAction");
    assertThat(told.first("endStreamAction").get("errorMessage").asText()).contains("failed");
    assertThatThrownBy(() -> server.query("history", "{'startingVersion':0}"))
        .isInstanceOf(UncheckedIOException.class);
  }
}
