package dev.flinkdelta.sharing.internal.client;

import static dev.flinkdelta.format.testing.ModelTable.ids;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.expr.Predicate;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.format.testing.ModelTable;
import dev.flinkdelta.source.internal.plan.LogPlanner;
import dev.flinkdelta.source.internal.plan.ScanRanges;
import dev.flinkdelta.source.internal.plan.SplitPlanner;
import dev.flinkdelta.source.internal.spec.EventTime;
import dev.flinkdelta.source.internal.spec.ScanSpec;
import dev.flinkdelta.source.internal.split.Cursor;
import dev.flinkdelta.source.internal.split.FileSplit;
import dev.flinkdelta.source.internal.split.ScanPosition;
import dev.flinkdelta.source.internal.split.SplitOrigin;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a scan asks of the server, and what it makes of the answers. */
class SharedScanTest extends SharingTestBase {

  @ParameterizedTest
  @ValueSource(strings = {"delta", "parquet"})
  void snapshotsAndRangesAreReadInEitherFormat(String format) throws IOException {
    ModelTable table = share().append(ids(0, 5)).append(ids(5, 9)).compact().append(ids(9, 12));
    assertThat(read(plan("t", "responseFormat", format)))
        .containsExactlyInAnyOrderElementsOf(table.rows());
    assertThat(read(plan("t", "responseFormat", format, "versionAsOf", "1")))
        .containsExactlyInAnyOrderElementsOf(ids(0, 5));
    assertThat(read(plan("t", "responseFormat", format, "startingVersion", "2")))
        .containsExactlyInAnyOrderElementsOf(ids(5, 12));
    assertThat(proxy.requests)
        .filteredOn(FaultyProxy.Message::isQuery)
        .allMatch(query -> query.headers.get("delta-sharing-capabilities").contains(format));
  }

  @Test
  void aServerThatKnowsNoCapabilitiesIsReadInTheParquetFormat() throws IOException {
    ModelTable table = share("delta.enableChangeDataFeed", "true").append(ids(0, 5));
    proxy.onRequest = request -> request.headers.remove("delta-sharing-capabilities");
    assertThat(read(plan("t"))).containsExactlyInAnyOrderElementsOf(table.rows());
    assertThat(read(plan("t", "readChangeFeed", "true"))).hasSize(5);
  }

  @ParameterizedTest
  @ValueSource(strings = {"delta", "parquet"})
  void theChangeFeedHasEveryKindOfChange(String format) throws IOException {
    share("delta.enableChangeDataFeed", "true")
        .append(ids(0, 2))
        .update(row -> row.get(0).equals(1L), 7)
        .delete(row -> row.get(0).equals(0L));
    assertThat(read(plan("t", "responseFormat", format, "readChangeFeed", "true")))
        .extracting(row -> row.subList(0, 5).toString())
        .containsExactlyInAnyOrder(
            "[0, 0, p0, insert, 1]",
            "[1, 0, p1, insert, 1]",
            "[1, 0, p1, update_preimage, 2]",
            "[1, 7, p1, update_postimage, 2]",
            "[0, 0, p0, delete, 3]");
  }

  @Test
  void vectorsAndMappedColumnsAreReadInTheDeltaFormatAndRefusedInTheOther() throws IOException {
    ModelTable table =
        share("delta.enableDeletionVectors", "true", "delta.columnMapping.mode", "name")
            .append(ids(0, 30))
            .delete(row -> (Long) row.get(0) % 4 == 0)
            .delete(row -> (Long) row.get(0) % 5 == 0);
    assertThat(read(plan("t"))).containsExactlyInAnyOrderElementsOf(table.rows());
    assertFails(() -> plan("t", "responseFormat", "parquet"), "s.d.t", "status 400");

    // The reference server gives vectors no ids of their own.
    AtomicInteger left =
        proxy.spoil(
            100,
            answer -> answer.isQuery() && answer.text().contains("deletionVectorFileId"),
            answer -> answer.text(answer.text().replace("deletionVectorFileId", "other")));
    assertThat(read(plan("t", "scan.changelog", "true", "startingVersion", "3")))
        .extracting(row -> row.get(0))
        .containsExactlyInAnyOrder(5L, 10L, 15L, 25L);
    assertThat(left).hasValueLessThan(100);
  }

  @Test
  void answersInPagesAreFollowedToTheEnd() throws IOException {
    ModelTable table =
        share("delta.enableChangeDataFeed", "true").append(ids(0, 3)).append(ids(3, 6));
    proxy.onRequest =
        request -> {
          if (request.isQuery()) {
            request.text(request.text().replaceFirst("\\{", "{\"maxFiles\":2,"));
          } else if (request.target.contains("/changes?")) {
            request.target += "&maxFiles=2";
          } else if (request.target.contains("/tables?") || request.target.endsWith("/tables")) {
            request.target += (request.target.contains("?") ? "&" : "?") + "maxResults=1";
          }
        };
    assertThat(read(plan("t"))).containsExactlyInAnyOrderElementsOf(table.rows());
    assertThat(read(plan("t", "startingVersion", "0")))
        .containsExactlyInAnyOrderElementsOf(table.rows());
    assertThat(read(plan("t", "readChangeFeed", "true"))).hasSize(6);
    assertThat(proxy.queries()).anyMatch(query -> query.contains("pageToken"));
    Connection connection = SharingOptions.ofTable(options("t")).connect();
    assertThat(new SharingClient(connection, true).tables("s", "d"))
        .containsExactlyInAnyOrder("t", "now");
  }

  @Test
  void timesAreTurnedIntoVersions() throws IOException {
    ModelTable table = share().append(ids(0, 1)).append(ids(1, 2)).append(ids(2, 3));
    for (int version = 0; version <= 3; version++) {
      Files.setLastModifiedTime(
          dir.resolve("t/_delta_log/%020d.json".formatted(version)),
          FileTime.from(Instant.parse("2024-01-0" + (version + 1) + "T00:00:00Z")));
    }
    assertThat(read(plan("t", "timestampAsOf", "2024-01-02 12:00:00"))).isEqualTo(ids(0, 1));
    assertThat(
            read(
                plan(
                    "t",
                    "startingTimestamp",
                    "2024-01-02 12:00:00",
                    "endingTimestamp",
                    "2024-01-03")))
        .isEqualTo(ids(1, 2));
    assertThat(read(plan("t", "startingVersion", "1", "endingTimestamp", "2999-01-01")))
        .isEqualTo(table.rows());
    ScanPosition waiting =
        ScanRanges.start(
            plan(
                "t",
                "mode",
                "streaming",
                "startingTimestamp",
                "2024-02-01",
                "endingTimestamp",
                "2999-01-01"));
    assertThat(waiting.cursor().version()).isEqualTo(4);
    assertThat(waiting.lastVersion()).isEqualTo(ScanPosition.ENDLESS);
    assertFails(
        () -> ScanRanges.start(plan("t", "mode", "streaming", "startingTimestamp", "2999-01-01")),
        "s.d.t",
        "2999");
    assertFails(() -> read(plan("t", "startingVersion", "9")), "s.d.t", "newest version is 3");
    assertFails(() -> plan("t", "versionAsOf", "9"), "s.d.t", "the server answered");
  }

  @Test
  void aTableWithoutHistoryIsReadAsItWasPlannedThoughItChanges() throws IOException {
    ModelTable table = share().append(ids(0, 6));
    ScanSpec spec = plan("now");
    table.append(ids(6, 9)).compact();
    assertThat(read(spec)).containsExactlyInAnyOrderElementsOf(ids(0, 6));
    assertFails(() -> plan("now", "mode", "streaming"), "without its history", "'mode' = 'batch'");
  }

  @Test
  void withoutHistoryOrARefreshTokenAReadNeverMixesTwoVersions() throws IOException {
    ModelTable table = share().append(ids(0, 6));
    proxy.onAnswer =
        answer -> {
          if (answer.isQuery()) {
            answer.text(answer.text().replace("refreshToken", "other"));
          }
        };
    ScanSpec spec = plan("now");
    ScanPosition start = ScanRanges.start(spec);
    List<FileSplit> splits = splits(spec, start);
    table.append(ids(6, 9));
    assertThat(read(spec, splits)).containsExactlyInAnyOrderElementsOf(ids(0, 6));
    assertFails(
        () -> splits(spec, start.at(Cursor.after(splits.get(0)))), "changed during the read");
    table.compact();
    assertFails(() -> read(spec, splits), "changed during the read");
    assertThat(read(spec)).containsExactlyInAnyOrderElementsOf(table.rows());
  }

  @Test
  void aScanDoesNotResumeAmongFilesWithOtherIds() throws IOException {
    share().append(ids(0, 3));
    for (ScanSpec spec : List.of(plan("t"), plan("t", "startingVersion", "1"))) {
      proxy.onAnswer = answer -> {};
      ScanPosition start = ScanRanges.start(spec);
      List<FileSplit> all = splits(spec, start);
      ScanPosition resumed = start.at(Cursor.after(all.get(0)));
      assertThat(splits(spec, resumed))
          .extracting(FileSplit::splitId)
          .containsExactly(all.get(1).splitId(), all.get(2).splitId());
      proxy.onAnswer =
          answer -> answer.text(answer.text().replace(all.get(0).file().path(), "x/../y"));
      assertFails(() -> splits(spec, resumed), "no longer lists the file");
    }
  }

  @Test
  void aStreamStopsAtAVersionThatItCannotReadOnlyAfterThoseBefore() throws IOException {
    ModelTable table = share("delta.enableChangeDataFeed", "true");
    ScanSpec spec =
        plan("t", "mode", "streaming", "readChangeFeed", "true", "startingVersion", "1");
    table
        .append(ids(0, 1))
        .alter(metadata -> metadata.withProperty("delta.enableChangeDataFeed", "false"))
        .append(ids(1, 2));
    try (SplitPlanner planner = new LogPlanner(spec, ScanRanges.start(spec))) {
      assertThat(read(spec, planner.next(10).splits())).hasSize(1);
      assertFails(() -> planner.next(10), "s.d.t", "version 2");
    }
  }

  @Test
  void aStreamRefusesAChangedColumnAndATableInItsPlace() throws IOException {
    ModelTable table = share("delta.columnMapping.mode", "name").append(ids(0, 1));
    ScanSpec spec = plan("t", "mode", "streaming");
    ScanPosition start = ScanRanges.start(spec);
    table.append(ids(1, 2));
    table.alter(
        metadata ->
            metadata.withSchema(
                new StructType(
                    metadata.schema().fields().stream()
                        .filter(f -> !f.name().equals("v"))
                        .toList())));
    assertFails(() -> splits(spec, start), "version 3", "`v` was dropped");
    proxy.onAnswer = answer -> answer.text(answer.text().replace(start.tableId(), "another"));
    assertFails(() -> splits(spec, start), "another table");
  }

  @Test
  void aReplayByEventTimeKnowsTheOldestRowOfTheVersionsAhead() throws IOException {
    share().append(ids(10, 11)).append(ids(20, 21)).append(ids(5, 6)).append(ids(30, 31));
    ScanSpec plain = plan("t", "startingVersion", "1");
    ScanSpec spec =
        plain.with(
            plain.query().withEventTime(new EventTime("id", WatermarkStrategy.noWatermarks())));
    assertThat(splits(spec, ScanRanges.start(spec)))
        .extracting(split -> split.origin().oldestAhead())
        .containsExactly(5L, 5L, 30L, SplitOrigin.NOTHING_AHEAD);
  }

  @Test
  void aBacklogIsAskedForAHundredVersionsAtATime() throws IOException {
    ModelTable table = share("delta.checkpointInterval", "1000");
    for (int i = 0; i < 99; i++) {
      table.commit("WRITE", List.of(AddFile.of("f" + i, Map.of("p", "a"), 1, 0, null)));
    }
    table.append(ids(0, 1)).append(ids(1, 2));
    ScanSpec spec = plan("t", "startingVersion", "1");
    proxy.requests.clear();
    List<FileSplit> splits = splits(spec, ScanRanges.start(spec));
    assertThat(splits).hasSize(101);
    assertThat(read(spec, splits.subList(99, 101))).isEqualTo(ids(0, 2));
    assertThat(proxy.queries()).hasSize(3);
  }

  @Test
  void aRangeThatTheServerStartsLateIsRefused() throws IOException {
    share().append(ids(0, 1)).append(ids(1, 2));
    ScanSpec spec = plan("t", "startingVersion", "1");
    proxy.spoil(
        1, FaultyProxy.Message::isQuery, answer -> answer.headers.put("Delta-Table-Version", "2"));
    assertFails(() -> read(spec), "version 1", "version 2 in its place");
  }

  @Test
  void noHintMakesTheServerDropAFileThatTheFilterKeeps() throws IOException {
    List<List<Object>> rows = new ArrayList<>();
    List<String> texts = Arrays.asList("a", "b'\"", "\uffee", "\ud83d\ude00", "", null);
    for (int i = 0; i < 18; i++) {
      rows.add(ModelTable.row((long) i, i % 3 == 0 ? null : i % 3, texts.get(i / 3)));
    }
    new ModelTable(dir.resolve("t"), ModelTable.SCHEMA, List.of("v", "p")).append(rows);
    serve(dir.resolve("t"));
    ScanSpec all = plan("t");
    List<AddFile> files = all.files().toList();
    Random random = new Random(8);
    int narrowed = 0;
    for (int i = 0; i < 100; i++) {
      ScanSpec spec = all.with(all.query().withFilter(filter(random, texts.subList(0, 5), 2)));
      List<AddFile> sent = spec.files().toList();
      assertThat(sent)
          .as("%s", spec.query().filter())
          .containsAll(files.stream().filter(spec.fileFilter()::mightMatch).toList());
      narrowed += sent.size() < files.size() ? 1 : 0;
    }
    assertThat(narrowed).isGreaterThan(20);
  }

  private static Predicate filter(Random random, List<String> texts, int depth) {
    String name = List.of("id", "v", "p").get(random.nextInt(3));
    ColumnPath column = ColumnPath.of(name);
    Supplier<Object> value =
        () ->
            switch (name) {
              case "id" -> (Object) random.nextLong(18);
              case "v" -> (Object) random.nextInt(4);
              default -> texts.get(random.nextInt(texts.size()));
            };
    Supplier<List<Predicate>> terms =
        () -> List.of(filter(random, texts, depth - 1), filter(random, texts, depth - 1));
    return switch (random.nextInt(depth > 0 ? 8 : 5)) {
      case 0 ->
          random.nextBoolean() ? new Predicate.IsNull(column) : new Predicate.IsNotNull(column);
      case 1 -> new Predicate.In(column, List.of(value.get(), value.get()));
      case 2, 3, 4 ->
          new Predicate.Compare(column, Predicate.Op.values()[random.nextInt(6)], value.get());
      case 5, 6 -> Predicate.and(terms.get());
      default -> Predicate.or(terms.get());
    };
  }
}
