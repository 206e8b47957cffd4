package dev.flinkdelta.catalogs.internal.unity;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.catalogs.testing.Reply;
import dev.flinkdelta.catalogs.testing.UnityServer;
import dev.flinkdelta.catalogs.testing.UnityTestTables;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.metastore.Metastores;
import java.io.IOException;
import java.nio.file.Path;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The answers that commits rest on. With {@code -Dunity.uri}, it compares a real server's. */
class ServerAnswersTest {
  @TempDir Path storage;
  private UnityServer server;
  private String id;

  @BeforeEach
  void createTable() throws IOException {
    server = new UnityServer(storage);
    UnityTestTables.managed(server.options());
    id = server.load("db", "t").at("/metadata/table-uuid").asText();
  }

  @AfterEach
  void stopServer() {
    server.close();
  }

  private String update(String update) {
    String body =
        "{'requirements': [{'type': 'assert-table-uuid', 'uuid': '%s'}], 'updates': [%s]}";
    Reply reply =
        server.send(
            "POST",
            server.path("db") + "/tables/t",
            Json.parse(body.formatted(id, update).replace('\'', '"')));
    return (reply.status() + " " + reply.errorType()).strip();
  }

  private String commit(long version, String file) {
    return update(
        "{'action': 'add-commit', 'commit': {'version': %d, 'timestamp': %1$d, 'file-name': '%s', 'file-size': 1, 'file-modification-timestamp': 1}}"
            .formatted(version, file));
  }

  private String published(long version) {
    return update(
        "{'action': 'set-latest-backfilled-version', 'latest-published-version': " + version + "}");
  }

  @Test
  void aVersionIsGivenOnceAndInOrder() {
    assertThat(server.load("db", "t").path("latest-table-version").asText()).isEqualTo("0");
    assertThat(commit(1, "a")).isEqualTo("200");
    assertThat(commit(1, "a")).isEqualTo("200");
    assertThat(commit(1, "b")).isEqualTo("409 CommitVersionConflictException");
    assertThat(commit(3, "c")).isEqualTo("400 InvalidParameterValueException");
    id = UUID.randomUUID().toString();
    assertThat(commit(2, "d")).isEqualTo("409 UpdateRequirementConflictException");
  }

  @Test
  void aPublishedCommitIsForgottenUnlessItIsTheNewest() {
    commit(1, "a");
    commit(2, "b");
    assertThat(server.load("db", "t").path("commits").findValuesAsText("file-name"))
        .containsExactly("b", "a");
    assertThat(published(3)).isEqualTo("400 InvalidParameterValueException");
    assertThat(published(2)).isEqualTo("200");
    assertThat(published(1)).isEqualTo("200");
    assertThat(server.load("db", "t").path("commits")).isEmpty();
    assertThat(commit(1, "a")).isEqualTo("409 CommitVersionConflictException");
    assertThat(commit(2, "b")).isEqualTo("200");
  }

  @Test
  void theFilesOfAManagedTableGoWithIt() {
    Path folder = Path.of(UnityTestTables.find(server.options()).table().root().path());
    assertThat(folder).isNotEmptyDirectory();
    Metastores.open(server.options()).drop(UnityTestTables.NAME);
    assertThat(folder).doesNotExist();
  }

  @Test
  void requiredPropertiesAreNotGuardedAfterCreation() {
    assertThat(update("{'action': 'remove-properties', 'removals': ['delta.checkpointPolicy']}"))
        .isEqualTo("200");
  }
}
