package dev.flinkdelta.catalogs.internal.unity;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flinkdelta.catalogs.testing.Reply;
import dev.flinkdelta.catalogs.testing.Request;
import dev.flinkdelta.catalogs.testing.UnityServer;
import dev.flinkdelta.catalogs.testing.UnityTestTables;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.metastore.Entry;
import dev.flinkdelta.core.internal.metastore.ObjectName;
import dev.flinkdelta.core.internal.txn.Transaction;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.core.testing.Logs;
import dev.flinkdelta.core.testing.MetastoreContract;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class UnityMetastoreTest extends MetastoreContract {
  private UnityServer server;

  @Override
  protected Map<String, String> options() {
    return server.options();
  }

  @BeforeEach
  @Override
  protected void openMetastore() {
    try {
      server = new UnityServer(warehouse);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    super.openMetastore();
  }

  @AfterEach
  void stopServer() {
    server.close();
  }

  @Override
  protected boolean keepsDefinitions() {
    return false;
  }

  @Override
  protected boolean addForeignTable(ObjectName table) {
    ObjectNode body =
        Json.object()
            .put("catalog_name", server.catalog())
            .put("schema_name", table.database())
            .put("name", table.name())
            .put("table_type", "EXTERNAL")
            .put("data_source_format", "CSV")
            .put(
                "storage_location",
                outside.resolveSibling(UUID.randomUUID().toString()).toString());
    body.putArray("columns");
    assertThat(server.send("POST", "/tables", body).status()).isEqualTo(200);
    return true;
  }

  @Test
  void listsGoOnAcrossPages() {
    List<String> names = IntStream.range(0, 60).mapToObj(i -> "t" + i).toList();
    names.forEach(name -> addForeignTable(new ObjectName(database, name)));

    assertThat(metastore.names(database)).containsExactlyInAnyOrderElementsOf(names);
    assertThat(metastore.find(new ObjectName(database, "T9")))
        .contains(new Entry.Foreign("a table of the format CSV"));
  }

  @Test
  void aNameCannotAddressAnotherObject() {
    UnityTestTables.managed(options());

    assertThat(metastore.find(new ObjectName("db", "t/credentials"))).isEmpty();
    assertThat(metastore.find(new ObjectName("db", "t?x=#"))).isEmpty();
    assertThatThrownBy(() -> metastore.reserve(new ObjectName("db", "a.b")))
        .hasMessageContaining("`a.b` cannot name");
  }

  @Test
  void aRegistrationWhoseReplyIsLostCounts() {
    AtomicBoolean first = new AtomicBoolean(true);
    server.intercept(
        (request, answer) -> {
          Reply reply = answer.get();
          return request.body().has("table-type") && first.getAndSet(false) ? Reply.LOST : reply;
        });

    assertThat(UnityTestTables.managed(options()).version()).isZero();
    assertThat(first).isFalse();
  }

  @Test
  void theCopyOfAnExternalTableFollowsItsLogAndKeepsTheCatalogsOwnProperties() {
    Snapshot table = UnityTestTables.external(options(), outside.resolve("a b"), "old", "1");
    metastore.replace(
        UnityTestTables.NAME, new Entry.External(table.table(), Map.of("sink.parallelism", "2")));
    server.intercept((request, answer) -> Reply.error(403, "PermissionDeniedException", "No."));
    Metadata changed =
        table
            .metadata()
            .withSchema(
                StructType.of(
                    Logs.SCHEMA.fields().get(1),
                    Logs.SCHEMA.fields().get(0).withMetadataJson("rank", "1")))
            .withConfiguration(Map.of("delta.enableDeletionVectors", "true"));
    table = Transaction.on(table).metadata(changed).commit().snapshot();
    assertThat(server.load("db", "t").at("/metadata/properties/old").asText()).isEqualTo("1");

    List<Request> requests = new CopyOnWriteArrayList<>();
    server.intercept((request, answer) -> requests.add(request) ? answer.get() : null);
    Logs.append(table, 3);

    JsonNode copy = server.load("db", "t").path("metadata");
    assertThat(copy.path("columns").findValuesAsText("name")).containsExactly("p", "id");
    assertThat(Json.map(copy.path("properties")))
        .doesNotContainKey("old")
        .containsEntry("delta.feature.deletionVectors", "supported")
        .containsEntry("flink.name.option.sink.parallelism", "2");
    assertThat(requests).extracting(Request::method).containsExactly("GET", "POST");

    Logs.append(UnityTestTables.find(options()), 1);
    assertThat(requests)
        .as("a new writer finds nothing to change")
        .filteredOn(r -> r.method().equals("POST"))
        .hasSize(1);
  }
}
