package dev.flinkdelta.sharing.internal.server;

import static dev.flinkdelta.format.testing.ModelTable.ids;
import static dev.flinkdelta.sharing.internal.server.TestServer.CAPABILITIES;
import static dev.flinkdelta.sharing.internal.server.TestServer.DELTA;
import static dev.flinkdelta.sharing.internal.server.TestServer.table;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flinkdelta.core.internal.action.ActionJson;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.DeletionVector;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.types.SchemaJson;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.core.testing.Logs;
import dev.flinkdelta.format.testing.ModelTable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The protocol's routes about one table: version, metadata, query and changes. */
class TableContractTest {
  private static final List<String> COLUMNS = ModelTable.SCHEMA.names();
  private static final Instant START = Instant.parse("2024-01-01T00:00:00Z");
  private static final String FEED = "delta.enableChangeDataFeed";

  private static TestServer server;
  private static ModelTable events;

  /** Version N is from N o'clock: two appends, an update, a compaction and a new property. */
  @BeforeAll
  static void start(@TempDir Path folder) throws IOException {
    events =
        new ModelTable(folder.resolve("events"), ModelTable.SCHEMA, List.of("p"), FEED, "true");
    events.append(ids(0, 6)).append(ids(6, 12)).update(row -> row.get(0).equals(3L), 7).compact();
    events.alter(metadata -> metadata.withProperty("owner", "the provider"));
    for (int version = 0; version <= 5; version++) {
      Files.setLastModifiedTime(
          Path.of(events.snapshot().log().commitFile(version).path()),
          FileTime.from(START.plusSeconds(3600L * version)));
    }
    ModelTable.create(folder.resolve("vectors"))
        .append(ids(0, 4))
        .alter(metadata -> metadata.withProperty("delta.enableDeletionVectors", "true"))
        .delete(row -> row.get(0).equals(1L))
        .alter(metadata -> metadata.withProperty("delta.enableDeletionVectors", "false"));
    ModelTable.create(folder.resolve("mapped"), "delta.columnMapping.mode", "name")
        .append(ids(0, 2));
    Logs.create(folder.resolve("v2"), "delta.checkpointPolicy", "v2");
    Snapshot old = Logs.commit(Logs.create(folder.resolve("old")), Logs.file("a", "x\u2028y"));
    Files.writeString(
        Path.of(old.log().commitFile(2).path()),
        "{\"remove\":{\"path\":\"a\",\"dataChange\":true}}\n");
    server =
        TestServer.of(
            folder,
            "name: t, location: events, historyShared: true",
            "name: now, location: events",
            "name: late, location: events, historyShared: true, startVersion: 2",
            "name: vectors, location: vectors, historyShared: true",
            "name: mapped, location: mapped",
            "name: v2, location: v2",
            "name: old, location: old, historyShared: true");
  }

  @AfterAll
  static void stop() {
    server.close();
  }

  @Test
  void theVersionIsAHeaderOfGetAndOfHead() {
    Reply reply = server.get(table("t/version"));
    assertThat(reply.version()).isEqualTo(5);
    assertThat(reply.text()).isEmpty();
    assertThat(server.call("HEAD", table("t"), null).version()).isEqualTo(5);
    Map.of("2020-01-01T00:00:00Z", 0, "2024-01-01T01:00:00Z", 1, "2024-01-01T01:00:01Z", 2)
        .forEach(
            (time, version) ->
                assertThat(server.get(table("t/version?startingTimestamp=" + time)).version())
                    .isEqualTo((long) version));
    server.get(table("t/version?startingTimestamp=2130-01-01T00:00:00Z")).invalid();
    server.get(table("t/version?startingTimestamp=noon")).invalid();
  }

  @Test
  void metadataIsTwoLinesInEitherFormat() {
    Reply parquet =
        server.get(
            table("t/metadata"),
            CAPABILITIES,
            "responseformat=delta,parquet;includeEndStreamAction=true");
    assertThat(parquet.kinds()).containsExactly("protocol", "metaData");
    assertThat(parquet.header(CAPABILITIES)).isEqualTo("responseformat=parquet");
    assertThat(parquet.first("protocol").toString()).isEqualTo("{\"minReaderVersion\":1}");
    JsonNode metadata = parquet.first("metaData");
    assertThat(metadata.get("id").asText()).isEqualTo(events.snapshot().metadata().id());
    assertThat(metadata.get("format").toString()).isEqualTo("{\"provider\":\"parquet\"}");
    assertThat(SchemaJson.parse(metadata.get("schemaString").asText()))
        .isEqualTo(ModelTable.SCHEMA);
    assertThat(metadata.get("partitionColumns").toString()).isEqualTo("[\"p\"]");
    assertThat(metadata.get("configuration").toString())
        .isEqualTo("{\"enableChangeDataFeed\":\"true\"}");

    Reply delta = server.get(table("t/metadata?version=2"), CAPABILITIES, "ResponseFormat=DELTA");
    assertThat(delta.version()).isEqualTo(2);
    assertThat(delta.header(CAPABILITIES)).isEqualTo("responseformat=delta");
    assertThat(delta.each("protocol", "/deltaProtocol/minWriterVersion")).containsExactly("4");
    assertThat(delta.each("metaData", "/version")).containsExactly("2");
    assertThat(delta.each("metaData", "/deltaMetadata/configuration/" + FEED))
        .containsExactly("true");
    assertThat(server.get(table("t/metadata"), CAPABILITIES, DELTA).text())
        .doesNotContain("the provider");
    assertThat(server.get(table("t/metadata?timestamp=2024-01-01T03:30:00Z")).version())
        .isEqualTo(3);
    server.get(table("t/metadata?version=1&timestamp=2024-01-01T03:30:00Z")).invalid();
    server.get(table("t/metadata"), CAPABILITIES, "responseformat=orc").invalid();
  }

  @Test
  void parquetJavaFollowsTheUrlsAndGetsTheTablesRows() {
    Reply reply = server.query("now", "{}");
    assertThat(reply.kinds()).containsExactly("protocol", "metaData", "file", "file", "file");
    assertThat(RemoteRows.of(reply, "file"))
        .containsExactlyInAnyOrderElementsOf(RemoteRows.expected(events.rows(), COLUMNS));
    assertThat(reply.each("file", "/size"))
        .containsExactlyInAnyOrderElementsOf(
            events.files().stream().map(file -> "" + file.size()).toList());
    assertThat(reply.each("file", "/stats"))
        .allMatch(stats -> Json.parse(stats).get("numRecords").asInt() == 4);
    assertThat(reply.first("file").get("expirationTimestamp").asLong())
        .isGreaterThan(System.currentTimeMillis());
    assertThat(server.query("now", "", CAPABILITIES, DELTA).each("file", "/id"))
        .isEqualTo(reply.each("file", "/id"))
        .doesNotHaveDuplicates();
  }

  @Test
  void aVersionOrATimeGivesThatVersionsRows() {
    for (String body :
        List.of("{'version':1}", "{'timestamp':'2024-01-01T01:59:00Z','version':null}")) {
      Reply reply = server.query("t", body);
      assertThat(reply.version()).isOne();
      assertThat(reply.each("file", "/version")).containsOnly("1");
      assertThat(reply.each("file", "/timestamp"))
          .containsOnly("" + START.plusSeconds(3600).toEpochMilli());
      assertThat(RemoteRows.of(reply, "file"))
          .containsExactlyInAnyOrderElementsOf(RemoteRows.expected(ids(0, 6), COLUMNS));
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'version':6}",
        "{'version':-1}",
        "{'version':1.5}",
        "{'version':[1]}",
        "{'version':99999999999999999999}",
        "{'timestamp':'2023-01-01T00:00:00Z'}",
        "{'timestamp':'2130-01-01T00:00:00Z'}",
        "{'timestamp':'yesterday'}",
        "{'version':1,'timestamp':'2024-01-01T01:00:00Z'}",
        "{'version':1,'startingVersion':1}",
        "{'startingVersion':6}",
        "{'startingVersion':3,'endingVersion':2}",
        "{'startingVersion':3,'endingVersion':6}",
        "{'limitHint':-1}",
        "{'predicateHints':'id = 1'}",
        "{'maxFiles':0}",
        "{'pageToken':'1_2_3_'}",
        "{'refreshToken':'x'}",
        "{'includeRefreshToken':'maybe'}"
      })
  void aQueryThatCannotBeAnsweredIs400(String body) {
    server.query("t", body).invalid();
  }

  @Test
  void historyIsSharedOnlyWhereAndFromWhenTheConfigSays() {
    String time = "2024-01-01T01:00:00Z";
    for (String body :
        List.of("{'version':1}", "{'timestamp':'" + time + "'}", "{'startingVersion':1}")) {
      assertThat(server.query("now", body).refused(403, "PERMISSION_DENIED")).contains("s.d.now");
      server.query("late", body).invalid();
    }
    for (String route :
        List.of("metadata?version=1", "metadata?timestamp=" + time, "changes?startingVersion=1")) {
      server.get(table("now/" + route)).refused(403, "PERMISSION_DENIED");
      server.get(table("late/" + route)).invalid();
    }
    server.get(table("now/version?startingTimestamp=" + time)).refused(403, "PERMISSION_DENIED");
    assertThat(server.get(table("late/version?startingTimestamp=" + time)).version()).isEqualTo(2);
    assertThat(server.query("late", "{'version':2}").all("file")).hasSize(6);
  }

  @Test
  void aStartingVersionGivesTheDataChangesAndLaterMetadata() {
    Reply reply = server.query("t", "{'startingVersion':2}");
    assertThat(reply.version()).isEqualTo(2);
    assertThat(reply.each("add", "/version")).containsExactly("2", "2", "2", "3");
    assertThat(reply.each("remove", "/version")).containsExactly("3");
    assertThat(reply.each("metaData", "/version")).containsExactly("2", "5");
    assertThat(RemoteRows.of(reply, "remove"))
        .containsExactlyInAnyOrder("{id=0, p=p0, v=0}", "{id=3, p=p0, v=0}");
    assertThat(server.query("t", "{'startingVersion':2,'endingVersion':2}").kinds())
        .containsExactly("protocol", "metaData", "add", "add", "add");
  }

  @Test
  void changesAreChangeFilesWhereACommitHasThem() {
    Reply reply =
        server.get(
            table(
                "t/changes?startingTimestamp=2024-01-01T01:30:00Z&endingTimestamp=2130-01-01T00:00:00Z"));
    assertThat(reply.version()).isEqualTo(2);
    assertThat(reply.kinds()).containsExactly("protocol", "metaData", "add", "add", "add", "cdf");
    assertThat(reply.each("cdf", "/timestamp"))
        .containsExactly("" + START.plusSeconds(3 * 3600).toEpochMilli());
    assertThat(RemoteRows.of(reply, "cdf"))
        .containsExactlyInAnyOrder(
            "{_change_type=update_preimage, id=3, p=p0, v=0}",
            "{_change_type=update_postimage, id=3, p=p0, v=7}");
    Reply delta =
        server.get(
            table("t/changes?startingVersion=3&includeHistoricalMetadata=True"),
            CAPABILITIES,
            DELTA);
    assertThat(delta.kinds()).containsExactly("protocol", "metaData", "file", "metaData");
    assertThat(RemoteRows.read(delta.first("file").at("/deltaSingleAction/cdc/path").asText()))
        .hasSize(2);
    assertThat(server.get(table("t/changes?startingVersion=2&endingVersion=99")).kinds())
        .isEqualTo(reply.kinds());
    for (String query :
        List.of(
            "",
            "startingVersion=9&endingVersion=99",
            "endingVersion=2",
            "startingVersion=9",
            "startingVersion=1&startingTimestamp=2024-01-01")) {
      server.get(table("t/changes?" + query)).invalid();
    }
    assertThat(server.get(table("old/changes?startingVersion=0")).invalid()).contains(FEED);
  }

  @Test
  void aTableIsNeverServedToAClientThatWouldMisreadIt() {
    Map<String, String> needs = Map.of("vectors", "deletionvectors", "mapped", "columnmapping");
    for (String client :
        List.of(
            "asyncquery=true",
            "responseformat=parquet;readerfeatures=deletionvectors,columnmapping",
            "responseformat=delta")) {
      needs.forEach(
          (name, feature) -> {
            assertThat(
                    server
                        .query(name, "{}", CAPABILITIES, client)
                        .refused(400, "UNSUPPORTED_OPERATION"))
                .contains(feature);
            server
                .get(table(name + "/metadata"), CAPABILITIES, client)
                .refused(400, "UNSUPPORTED_OPERATION");
          });
    }
    server.query("vectors", "{'startingVersion':0}").refused(400, "UNSUPPORTED_OPERATION");
    assertThat(RemoteRows.of(server.query("vectors", "{'version':1}"), "file")).hasSize(4);
    assertThat(server.query("v2", "{}").kinds()).containsExactly("protocol", "metaData");
    assertThat(server.query("v2", "{}", CAPABILITIES, DELTA).text()).doesNotContain("v2");
  }

  @Test
  void theDeltaFormatCarriesVectorsAndPhysicalNames() {
    Reply reply =
        server.query(
            "vectors",
            "{}",
            CAPABILITIES,
            "responseformat=parquet,delta;readerfeatures=deletionVectors");
    assertThat(reply.header(CAPABILITIES)).isEqualTo("responseformat=delta");
    assertThat(reply.each("protocol", "/deltaProtocol/readerFeatures/0"))
        .containsExactly("deletionVectors");
    assertThat(reply.first("file").get("deletionVectorFileId").asText()).hasSize(32);
    AddFile add = (AddFile) ActionJson.fromNode(reply.first("file").get("deltaSingleAction"));
    DeletionVector vector = add.deletionVector();
    assertThat(vector.storageType() + vector.cardinality()).isEqualTo("p1");
    ByteBuffer stored =
        ByteBuffer.wrap(TestServer.send("GET", vector.pathOrInlineDv(), null).http().body());
    assertThat(stored.getInt(vector.offset())).isEqualTo(vector.sizeInBytes());
    assertThat(RemoteRows.read(add.path())).hasSize(4);

    Reply mapped = server.query("mapped", "{}", CAPABILITIES, DELTA);
    StructType schema =
        SchemaJson.parse(mapped.each("metaData", "/deltaMetadata/schemaString").get(0));
    assertThat(RemoteRows.read(mapped.each("file", "/deltaSingleAction/add/path").get(0)))
        .extracting(row -> row.get(schema.field(0).physicalName()))
        .containsExactly("0", "1");
  }

  @Test
  void aRangeHasOneProtocolForAllOfItOrEachOnRequest() {
    Reply one = server.query("vectors", "{'startingVersion':1}", CAPABILITIES, DELTA);
    assertThat(one.each("protocol", "/deltaProtocol/minReaderVersion")).containsExactly("3");
    assertThat(one.each("file", "/deltaSingleAction/remove/extendedFileMetadata"))
        .containsExactly("", "true", "");
    Reply each =
        server.query(
            "vectors",
            "{'startingVersion':1,'includeHistoricalProtocol':true}",
            CAPABILITIES,
            DELTA);
    assertThat(each.each("protocol", "/deltaProtocol/minReaderVersion")).containsExactly("1", "3");
    assertThat(each.each("protocol", "/version")).containsExactly("1", "2");
  }

  @Test
  void anOldWritersRemoveIsCompletedAndLinesHoldOnlyAscii() {
    Reply reply = server.query("old", "{'startingVersion':2}");
    assertThat(reply.each("remove", "/size")).containsExactly("100");
    assertThat(reply.each("remove", "/partitionValues/p")).containsExactly("x\u2028y");
    assertThat(reply.text()).matches("\\p{ASCII}+");
  }

  @Test
  void theEndOfStreamActionAndTheIdSchemeComeOnRequest() {
    Reply reply =
        server.query("t", "{}", CAPABILITIES, "includeEndStreamAction=true", "fileidhash", "Delta");
    assertThat(reply.header(CAPABILITIES))
        .isEqualTo("responseformat=parquet;includeendstreamaction=true");
    assertThat(reply.header("fileidhash")).isEqualTo("delta");
    assertThat(reply.kinds()).endsWith("file", "endStreamAction");
    assertThat(reply.first("endStreamAction").get("minUrlExpirationTimestamp"))
        .isEqualTo(reply.first("file").get("expirationTimestamp"));
    server.query("t", "{}", "fileidhash", "md5").invalid();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 100})
  void pagesOfChangesAddUpToTheWhole(int size) {
    Reply whole = server.query("t", "{'startingVersion':0}");
    List<String> seen = new ArrayList<>();
    String token = "";
    do {
      Reply page =
          server.query(
              "t", "{'startingVersion':0,'maxFiles':" + size + ",'pageToken':'" + token + "'}");
      assertThat(page.lines().subList(0, 2)).isEqualTo(whole.lines().subList(0, 2));
      assertThat(page.all("add").size() + page.all("remove").size()).isLessThanOrEqualTo(size);
      seen.addAll(changes(page));
      token = page.first("endStreamAction").path("nextPageToken").asText();
    } while (!token.isEmpty());
    assertThat(seen).hasSize(9).isEqualTo(changes(whole));
  }

  private static List<String> changes(Reply reply) {
    return reply.lines().stream()
        .skip(2)
        .filter(line -> !line.has("endStreamAction"))
        .map(line -> line.fieldNames().next() + line.findValue("version") + line.findValue("id"))
        .toList();
  }
}
