package dev.flinkdelta.sharing.internal.server;

import static dev.flinkdelta.format.testing.ModelTable.ids;
import static dev.flinkdelta.format.testing.ModelTable.row;
import static dev.flinkdelta.sharing.internal.server.TestServer.CAPABILITIES;
import static dev.flinkdelta.sharing.internal.server.TestServer.DELTA;
import static dev.flinkdelta.sharing.internal.server.TestServer.table;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flinkdelta.core.internal.action.ActionJson;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.ColumnMappingMode;
import dev.flinkdelta.core.internal.action.DeletionVector;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.dv.DeletionVectors;
import dev.flinkdelta.core.internal.expr.Predicate;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.core.internal.types.Types;
import dev.flinkdelta.format.internal.read.DataFileReader;
import dev.flinkdelta.format.internal.read.ReadColumn;
import dev.flinkdelta.format.internal.read.ReadPlan;
import dev.flinkdelta.format.internal.read.RowBatch;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import dev.flinkdelta.format.internal.write.TableFileWriter;
import dev.flinkdelta.format.internal.write.WriteOptions;
import dev.flinkdelta.format.testing.ModelTable;
import dev.flinkdelta.format.testing.PlainRows;
import dev.flinkdelta.format.testing.RandomData;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Shares that are limited to partitions, or to a view. */
class PartOfATableTest {
  private static final List<String> COLUMNS = ModelTable.SCHEMA.names();
  private static final String FEED = "delta.enableChangeDataFeed";
  private static final String VECTORS = "delta.enableDeletionVectors";
  private static final String VIEW =
      "name: t, location: t, historyShared: true, view: {rowFilter: v < 5, columns: [id, p]}";

  @TempDir Path folder;

  private ModelTable create(List<String> partitions, String... properties) {
    return new ModelTable(folder.resolve("t"), ModelTable.SCHEMA, partitions, properties);
  }

  private static List<String> visible(ModelTable table) {
    return RemoteRows.expected(
        table.rows().stream().filter(row -> row.get(1) instanceof Integer v && v < 5).toList(),
        COLUMNS,
        "id",
        "p");
  }

  private static List<String> rows(TestServer server, String body) {
    return RemoteRows.of(server.query("t", body), "file");
  }

  @Test
  void hiddenPartitionsAppearInNoAnswer() {
    create(List.of("p"), FEED, "true", "delta.constraints.known", "p IN ('p0', 'p1', 'p2')")
        .append(ids(0, 9))
        .append(List.of(row(9L, 0, null)))
        .update(row -> (Long) row.get(0) < 3, 1);
    try (TestServer server =
        TestServer.of(
            folder, "name: t, location: t, historyShared: true, partitionFilter: p = 'p1'")) {
      assertThat(rows(server, "{}"))
          .containsExactlyInAnyOrder("{id=1, p=p1, v=1}", "{id=4, p=p1, v=0}", "{id=7, p=p1, v=0}");
      for (String format : List.of("responseformat=parquet", DELTA)) {
        for (Reply reply :
            List.of(
                server.query("t", "{'version':2}", CAPABILITIES, format),
                server.query("t", "{'startingVersion':0}", CAPABILITIES, format),
                server.get(table("t/changes?startingVersion=0"), CAPABILITIES, format))) {
          assertThat(
                  reply.lines().stream()
                      .flatMap(line -> line.findValues("partitionValues").stream())
                      .map(JsonNode::toString))
              .containsOnly("{\"p\":\"p1\"}");
          assertThat(reply.lines().get(1).toString()).doesNotContain("p2");
        }
      }
    }
  }

  @Test
  void aVectorFileThatCoversHiddenPartitionsStaysOnTheServer() {
    ModelTable table =
        create(List.of("p"), VECTORS, "true")
            .append(ids(0, 9))
            .delete(row -> (Long) row.get(0) / 3 == 1);
    try (TestServer server =
        TestServer.of(folder, "name: t, location: t, partitionFilter: p = 'p1'")) {
      Reply reply = server.query("t", "{}", CAPABILITIES, DELTA);
      assertThat(reply.all("file")).hasSize(1).noneMatch(file -> file.has("deletionVectorFileId"));
      DeletionVector vector =
          ((AddFile) ActionJson.fromNode(reply.first("file").get("deltaSingleAction")))
              .deletionVector();
      assertThat(vector.storageType()).isEqualTo("i");
      assertThat(DeletionVectors.read(table.ref(), vector).toArray()).containsExactly(1);
    }
  }

  @Test
  void aTableThatLosesItsPartitionColumnIsNoLongerServed() {
    ModelTable table = create(List.of("p"));
    try (TestServer server =
        TestServer.of(folder, "name: t, location: t, partitionFilter: p IS NULL")) {
      table.alter(metadata -> metadata.withSchema(metadata.schema(), List.of())).append(ids(0, 3));
      server.query("t", "{}").refused(500, "INTERNAL_ERROR");
    }
  }

  @Test
  void nothingHiddenIsInAViewsAnswersOrInTheBytesOfItsFiles() {
    StructType schema =
        StructType.of(
            new StructField("id", PrimitiveType.LONG, true)
                .withMetadataText("origin", "from hush_column"),
            new StructField("name", PrimitiveType.STRING, true),
            new StructField("hush_column", PrimitiveType.STRING, true),
            new StructField("hush_region", PrimitiveType.STRING, true));
    new ModelTable(
            folder.resolve("t"),
            schema,
            List.of("hush_region"),
            FEED,
            "true",
            VECTORS,
            "true",
            "note",
            "hush")
        .append(
            List.of(
                row(1L, "ann", "hush1", "hushEU"),
                row(2L, "hush-row", "x", "hushEU"),
                row(3L, "hush-deleted", "hush3", "hushEU"),
                row(4L, "hush-far", "hush4", "hushUS")))
        .delete(row -> row.get(0).equals(3L))
        .alter(metadata -> metadata.withDescription("hush"))
        .update(row -> row.get(0).equals(2L), "hush-update")
        .update(row -> row.get(0).equals(1L), "anna");
    String view =
        "view: {rowFilter: \"hush_region = 'hushEU' AND hush_column <> 'x'\", columns: [name, id]}";
    try (TestServer server =
        TestServer.of(
            folder, "name: t, location: t, historyShared: true, startVersion: 3, " + view)) {
      assertThat(rows(server, "{}")).containsExactly("{id=1, name=anna}");
      for (Reply reply :
          List.of(
              server.query("t", "{}"),
              server.query("t", "{'version':3}", CAPABILITIES, DELTA),
              server.query("t", "{'startingVersion':3}", CAPABILITIES, DELTA),
              server.get(table("t/changes?startingVersion=3")))) {
        assertThat(reply.text()).doesNotContain("hush");
        List<String> urls =
            reply.lines().stream()
                .flatMap(
                    line ->
                        Stream.of("url", "path")
                            .flatMap(key -> line.findValuesAsText(key).stream()))
                .toList();
        assertThat(urls).isNotEmpty();
        for (String url : urls) {
          String name = url.substring(url.lastIndexOf('/') + 1, url.indexOf('?'));
          assertThat(
                  new String(Base64.getUrlDecoder().decode(name), UTF_8)
                      + TestServer.send("GET", url, null).text()
                      + RemoteRows.read(url))
              .contains("ann")
              .doesNotContain("hush");
        }
      }
      assertThat(server.query("t", "{'startingVersion':3,'endingVersion':4}").kinds())
          .containsExactly("protocol", "metaData");
      assertThat(server.query("t", "{'predicateHints':['hush_column IS NULL']}").all("file"))
          .hasSize(1);
      server.query("t", "{'version':2}").invalid();
    }
  }

  @ParameterizedTest
  @CsvSource({"false,false", "false,true", "true,false", "true,true"})
  void aViewFollowsEveryVersionAndItsChangesAddUp(String vectors, String feed) {
    ModelTable table =
        create(feed.equals(vectors) ? List.of() : List.of("p"), VECTORS, vectors, FEED, feed);
    Random random = new Random((vectors + feed).hashCode());
    List<List<String>> versions = new ArrayList<>(List.of(List.of()));
    for (int restart = 0; restart < 2; restart++) {
      try (TestServer server = TestServer.of(folder, VIEW)) {
        for (int step = 0; step < 5; step++) {
          long residue = random.nextInt(4);
          switch (step) {
            case 0 -> table.append(ids(20L * restart, 20L * restart + 12));
            case 1, 4 -> table.update(row -> (Long) row.get(0) % 4 == residue, step == 1 ? 9 : 2);
            case 2 -> table.delete(row -> (Long) row.get(0) % 5 == residue);
            default -> table.compact();
          }
          versions.add(visible(table));
          assertThat(server.get(table("t/version")).version())
              .isEqualTo(table.snapshot().version());
        }
      }
    }
    try (TestServer server = TestServer.of(folder, VIEW)) {
      List<String> replayed = new ArrayList<>();
      for (int version = 1; version < versions.size(); version++) {
        Reply changes =
            feed.equals("true")
                ? server.get(
                    table("t/changes?startingVersion=" + version + "&endingVersion=" + version))
                : server.query(
                    "t", "{'startingVersion':" + version + ",'endingVersion':" + version + "}");
        replayed.addAll(RemoteRows.of(changes, "add"));
        List<String> gone = new ArrayList<>(RemoteRows.of(changes, "remove"));
        for (String row : RemoteRows.of(changes, "cdf")) {
          (row.contains("=insert") ? replayed : gone)
              .add(row.replaceFirst("_change_type=(insert|delete), ", ""));
        }
        gone.forEach(row -> assertThat(replayed.remove(row)).as(row).isTrue());
        assertThat(replayed)
            .as("changes up to %d", version)
            .containsExactlyInAnyOrderElementsOf(versions.get(version));
        if (version % 3 == 1) {
          assertThat(rows(server, "{'version':" + version + "}"))
              .containsExactlyInAnyOrderElementsOf(versions.get(version));
        }
      }
    }
  }

  @Test
  void deletingAHiddenRowChangesNothingAndAVisibleOneLeavesTheFiles() {
    ModelTable table =
        create(List.of(), VECTORS, "true")
            .append(List.of(row(1L, 0, "a"), row(2L, 9, "b"), row(3L, 0, "c")));
    try (TestServer server = TestServer.of(folder, VIEW)) {
      List<String> before = server.query("t", "{}").each("file", "/id");
      table.delete(row -> row.get(0).equals(2L));
      assertThat(server.query("t", "{}").each("file", "/id")).isEqualTo(before);
      table.delete(row -> row.get(0).equals(3L));
      Reply reply = server.query("t", "{}");
      assertThat(RemoteRows.of(reply, "file")).containsExactly("{id=1, p=a}");
      assertThat(Json.parse(reply.each("file", "/stats").get(0)).at("/maxValues/id").asInt())
          .isOne();
    }
  }

  private static UnaryOperator<Metadata> rename(Map<String, String> names) {
    return metadata ->
        metadata.withSchema(
            Types.mapFields(
                metadata.schema(), f -> f.withName(names.getOrDefault(f.name(), f.name()))));
  }

  @Test
  void aViewFailsWhileItsColumnIsGoneAndFollowsOneThatIsReplaced() {
    ModelTable table = create(List.of(), "delta.columnMapping.mode", "name").append(ids(0, 2));
    try (TestServer server = TestServer.of(folder, VIEW)) {
      assertThat(rows(server, "{}")).hasSize(2);
      table.alter(rename(Map.of("v", "w")));
      server.query("t", "{}").refused(500, "INTERNAL_ERROR");
      table.alter(rename(Map.of("w", "v")));
      assertThat(rows(server, "{}")).hasSize(2);
      server.query("t", "{'startingVersion':3}").invalid();
      table.alter(
          rename(Map.of("v", "w"))
                  .andThen(
                      m ->
                          m.withSchema(
                              m.schema().add(new StructField("v", PrimitiveType.INTEGER, true))))
              ::apply);
      assertThat(rows(server, "{}")).isEmpty();
      assertThat(RemoteRows.of(server.query("t", "{'startingVersion':4}"), "remove")).hasSize(2);
    }
  }

  @Test
  void aViewOfAllColumnsGainsANewOneWithoutRewritingFiles() {
    ModelTable table = create(List.of()).append(ids(0, 1));
    try (TestServer server =
        TestServer.of(folder, "name: t, location: t, historyShared: true, view: {}")) {
      table.alter(
          metadata ->
              metadata.withSchema(
                  metadata.schema().add(new StructField("w", PrimitiveType.LONG, true))));
      table.append(List.of(row(1L, 0, "a", 5L)));
      assertThat(server.query("t", "{'startingVersion':1}").kinds())
          .containsExactly("protocol", "metaData", "add", "metaData", "add");
      assertThat(rows(server, "{}"))
          .containsExactlyInAnyOrder("{id=0, p=p0, v=0}", "{id=1, p=a, v=0, w=5}");
    }
  }

  @Test
  void aNarrowerDefinitionNeverGetsTheOldCopy() {
    create(List.of()).append(ids(0, 4));
    for (int bound : List.of(3, 1)) {
      try (TestServer server =
          TestServer.of(folder, "name: t, location: t, view: {rowFilter: id < " + bound + "}")) {
        assertThat(rows(server, "{}")).hasSize(bound);
      }
    }
  }

  @Test
  void aViewStartsAfterVersionsWhoseFilesWereVacuumed() throws IOException {
    ModelTable table = create(List.of()).append(ids(0, 3));
    Path vacuumed = folder.resolve("t").resolve(table.files().get(0).path());
    table.compact();
    Files.delete(vacuumed);
    try (TestServer server = TestServer.of(folder, VIEW)) {
      assertThat(rows(server, "{}")).containsExactlyInAnyOrderElementsOf(visible(table));
      server.query("t", "{'version':1}").invalid();
      server.query("t", "{'startingVersion':2}").invalid();
    }
  }

  @Test
  void twoServersShareOneCopyWithoutDoublingRows() {
    ModelTable table = create(List.of()).append(ids(0, 2));
    try (TestServer first = TestServer.of(folder, VIEW);
        TestServer second = TestServer.of(folder, VIEW)) {
      for (int round = 1; round < 3; round++) {
        table.append(ids(2L * round, 2L * round + 2));
        assertThat(rows(first, "{}")).containsExactlyInAnyOrderElementsOf(visible(table));
        assertThat(second.query("t", "{}").each("file", "/id"))
            .containsExactlyInAnyOrderElementsOf(first.query("t", "{}").each("file", "/id"));
      }
    }
  }

  @Test
  void aViewsOldFilesAreDeletedWithoutShiftingItsVersions() {
    ModelTable table =
        create(List.of(), "delta.deletedFileRetentionDuration", "interval 0 hours")
            .append(ids(0, 3));
    try (TestServer server = TestServer.of(folder, VIEW)) {
      String old = server.query("t", "{}").first("file").get("url").asText();
      table.delete(row -> row.get(0).equals(1L));
      assertThat(rows(server, "{}")).hasSize(2);
      assertThat(TestServer.send("HEAD", old, null).status()).isEqualTo(200);
      server.ahead = Duration.ofMinutes(11);
      table.append(ids(3, 4));
      assertThat(rows(server, "{}")).containsExactlyInAnyOrderElementsOf(visible(table));
      assertThat(TestServer.send("HEAD", old, null).status()).isEqualTo(404);
      table.append(ids(4, 5));
      assertThat(rows(server, "{'version':3}")).hasSize(3);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void aViewKeepsValuesOfEveryTypeUnderAnyName(int seed) throws IOException {
    RandomData data = new RandomData(seed);
    StructType schema =
        data.schema(25, false)
            .add(new StructField(seed == 1 ? "plain" : "a b", PrimitiveType.LONG, true));
    ModelTable table =
        new ModelTable(folder.resolve("t"), schema, List.of(), "delta.columnMapping.mode", "name");
    RowType type = FlinkTypes.toFlink(schema);
    List<RowData> rows = data.rows(schema, 30);
    try (TableFileWriter writer =
        new TableFileWriter(
            table.ref().storage(),
            table.ref().root(),
            table.snapshot().metadata(),
            type,
            WriteOptions.DEFAULT)) {
      rows.forEach(writer::write);
      table.commit("WRITE", writer.finish().addFiles(true));
    }
    try (TestServer server = TestServer.of(folder, "name: t, location: t, view: {}")) {
      Reply reply = server.query("t", "{}", CAPABILITIES, DELTA + ",timestampntz,varianttype");
      Metadata served =
          (Metadata)
              ActionJson.fromNode(
                  Json.object().set("metaData", reply.first("metaData").get("deltaMetadata")));
      assertThat(served.columnMappingMode())
          .isEqualTo(seed == 1 ? ColumnMappingMode.NONE : ColumnMappingMode.NAME);
      byte[] bytes =
          TestServer.send("GET", reply.each("file", "/deltaSingleAction/add/path").get(0), null)
              .http()
              .body();
      Location copy = Location.of(Files.write(folder.resolve("download"), bytes));
      List<RowData> read = new ArrayList<>();
      try (DataFileReader reader =
          new ReadPlan(served, ReadColumn.allOf(type), Predicate.TRUE)
              .file(table.ref().storage(), copy, bytes.length)
              .open()) {
        for (RowBatch batch = reader.next(); batch != null; batch = reader.next()) {
          IntStream.range(0, batch.size()).mapToObj(batch::row).forEach(read::add);
        }
      }
      assertThat(PlainRows.of(read, type)).isEqualTo(PlainRows.of(rows, type));
    }
  }

  @Test
  void manyFilesAreCopiedByAFlinkJob() {
    create(List.of("id")).append(ids(0, 70));
    try (TestServer server =
        TestServer.of(
            folder, "name: t, location: t, view: {rowFilter: id % 35 = 1, columns: [id]}")) {
      Reply reply = server.query("t", "{}");
      while (reply.status() == 503) {
        reply = server.query("t", "{}");
      }
      assertThat(RemoteRows.of(reply, "file")).containsExactlyInAnyOrder("{id=1}", "{id=36}");
    }
  }
}
