package dev.flinkdelta.catalogs.internal.unity;

import static dev.flinkdelta.catalogs.testing.UnityServer.landsButSays;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flinkdelta.catalogs.testing.Reply;
import dev.flinkdelta.catalogs.testing.UnityServer;
import dev.flinkdelta.catalogs.testing.UnityTestTables;
import dev.flinkdelta.core.internal.action.Action;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.CommitInfo;
import dev.flinkdelta.core.internal.action.DomainMetadata;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.log.CommitOutcome;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.metastore.Entry;
import dev.flinkdelta.core.internal.metastore.Metastores;
import dev.flinkdelta.core.internal.txn.Transaction;
import dev.flinkdelta.core.internal.types.ArrayType;
import dev.flinkdelta.core.internal.types.DecimalType;
import dev.flinkdelta.core.internal.types.MapType;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.core.internal.vacuum.Vacuum;
import dev.flinkdelta.core.testing.LogBackendContract;
import dev.flinkdelta.core.testing.Logs;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Commits to a managed table: the contract, and what HTTP and the catalog can do to a commit. */
@Tag("slow")
class UnityCommitTest extends LogBackendContract {
  @TempDir Path storage;
  private UnityServer server;

  @BeforeEach
  void startServer() throws IOException {
    server = new UnityServer(storage);
  }

  @AfterEach
  void stopServer() {
    server.close();
  }

  @Override
  protected Snapshot create(String... properties) {
    return UnityTestTables.managed(server.options(), properties);
  }

  @Override
  protected void dropAndCreateAgain() {
    Metastores.open(server.options()).drop(UnityTestTables.NAME);
    create();
  }

  static Stream<UnityServer.Interceptor> faults() {
    return Stream.of(
        (request, answer) -> Reply.LOST,
        (request, answer) -> Reply.error(429, "TooManyRequestsException", "Slow down."),
        (request, answer) -> Reply.error(503, "InternalServerErrorException", "Down."),
        landsButSays(Reply.LOST),
        landsButSays(Reply.error(409, "CommitVersionConflictException", "Taken.")),
        landsButSays(Reply.error(500, "CommitStateUnknownException", "Unknown.")));
  }

  @ParameterizedTest
  @MethodSource("faults")
  void aCommitLandsOnceWhateverHappensToItsRequest(UnityServer.Interceptor fault) {
    Snapshot base = create();
    Queue<UnityServer.Interceptor> left = server.onNextCommits(fault);

    append(base).commit();

    assertThat(left).isEmpty();
    assertThat(server.load("db", "t").path("latest-table-version").asLong()).isEqualTo(1);
    assertThat(server.load("db", "t").path("commits")).isEmpty();
    assertThat(Logs.paths(base.log().latest())).containsExactly("ours");
  }

  @Test
  void unpublishedCommitsAreReadAndAFullCatalogIsRelievedByPublishing() {
    Snapshot start = create("delta.checkpointInterval", "100");
    Snapshot tip = start;
    for (int version = 1; version <= 10; version++) {
      tip = ratifyOnly(tip, "f" + version);
    }
    assertThat(Path.of(start.log().commitFile(1).path())).doesNotExist();
    assertThat(Logs.paths(UnityTestTables.find(server.options()))).hasSize(10);
    List<Integer> statuses = new CopyOnWriteArrayList<>();
    UnityServer.Interceptor watch =
        (request, answer) -> {
          Reply reply = answer.get();
          statuses.add(reply.status());
          return reply;
        };
    server.onNextCommits(watch, watch);

    assertThat(append(tip).commit().version()).isEqualTo(11);

    assertThat(statuses).containsExactly(429, 200);
    assertThat(LongStream.rangeClosed(1, 11))
        .allSatisfy(
            version -> assertThat(Path.of(start.log().commitFile(version).path())).exists());
  }

  private static Snapshot ratifyOnly(Snapshot base, String file) {
    ObjectNode info =
        Json.object().put("txnId", file).put("inCommitTimestamp", base.timestamp() + 1);
    List<Action> actions = List.of(new CommitInfo(info), Logs.file(file, "a"));
    assertThat(base.table().backend().commit(base.table(), base.version() + 1, actions))
        .isInstanceOf(CommitOutcome.Committed.class);
    return base.log().advance(base);
  }

  @Test
  void theDefinitionGoesWithItsCommit() {
    Snapshot base = create("old", "1");
    StructField nested =
        new StructField(
                "n",
                new MapType(PrimitiveType.STRING, new ArrayType(new DecimalType(5, 2), true), true),
                true)
            .withMetadataText(StructField.COMMENT, "prices");
    Metadata changed =
        base.metadata()
            .withSchema(
                StructType.of(Logs.SCHEMA.fields().get(0), Logs.SCHEMA.fields().get(1), nested),
                List.of())
            .withProperty("old", null)
            .withProperty("delta.feature.clustering", "supported")
            .withProperty("delta.feature.rowTracking", "supported")
            .withDescription("all sales");

    Snapshot tip =
        Transaction.on(base)
            .metadata(changed)
            .add(AddFile.of("f", Map.of(), 1, 1, "{\"numRecords\":10}"))
            .add(
                new DomainMetadata("delta.clustering", "{\"clusteringColumns\":[[\"id\"]]}", false))
            .add(new DomainMetadata("ours", "{}", false))
            .commit()
            .snapshot();

    JsonNode copy = server.load("db", "t").path("metadata");
    assertThat(copy.at("/columns/fields/2/type/value-type/element-type").asText())
        .isEqualTo("decimal(5,2)");
    assertThat(copy.at("/columns/fields/2/metadata/comment").asText()).isEqualTo("prices");
    assertThat(copy.path("partition-columns")).isEmpty();
    assertThat(Json.map(copy.path("properties")))
        .doesNotContainKey("old")
        .containsEntry("delta.lastUpdateVersion", "1")
        .containsEntry("delta.feature.rowTracking", "supported")
        .containsEntry("clusteringColumns", "[[\"id\"]]")
        .containsEntry("delta.rowTracking.rowIdHighWaterMark", "9");
    Reply older =
        server.send("GET", "/tables/" + server.catalog() + ".db.t", Json.MAPPER.missingNode());
    assertThat(older.body().path("comment").asText()).isEqualTo("all sales");

    Transaction.on(tip).dropClustering().add(new DomainMetadata("ours", "{}", true)).commit();
    assertThat(server.load("db", "t").at("/metadata/properties").has("clusteringColumns"))
        .isFalse();
  }

  @Test
  void whatTheCatalogRequiresCannotBeChangedAndUpkeepIsRefused() {
    Snapshot base = create();

    for (String key : List.of("io.unitycatalog.tableId", "delta.enableDeletionVectors")) {
      assertThatThrownBy(
              () -> Transaction.on(base).metadata(base.metadata().withProperty(key, null)))
          .hasMessageContainingAll("its catalog requires", key);
    }
    assertThatThrownBy(() -> Vacuum.run(base.log()))
        .hasMessageContainingAll("VACUUM", "does not permit");
  }

  @Test
  void aManagedTableWhoseCommitsBypassTheCatalogIsNotWritten() {
    create();
    server.intercept(
        (request, answer) -> {
          Reply reply = answer.get();
          ((ObjectNode) reply.body().at("/metadata/properties"))
              .remove("delta.feature.catalogManaged");
          return reply;
        });
    TableRef table =
        ((Entry.Table) Metastores.open(server.options()).find(UnityTestTables.NAME).orElseThrow())
            .table();

    assertThatThrownBy(() -> table.backend().commit(table, 1, List.of()))
        .hasMessageContainingAll(".db.t", "do not go through the catalog");
  }
}
