package dev.flinkdelta.catalogs.internal.unity;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.flinkdelta.catalogs.testing.Reply;
import dev.flinkdelta.catalogs.testing.UnityServer;
import dev.flinkdelta.catalogs.testing.UnityTestTables;
import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.metastore.Metastores;
import dev.flinkdelta.core.testing.Logs;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Signing in, and errors that name the remedy and no secret. Every secret starts with "hush". */
class UnityLoginTest {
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

  @Test
  void anOauthTokenThatEndsEarlyIsReplacedInTheMiddleOfACommit() {
    Snapshot table = UnityTestTables.managed(server.oauthOptions());
    server.intercept(
        (request, answer) -> {
          server.revokeOauthTokens();
          return answer.get();
        });

    assertThat(Logs.append(table, 2).version()).isEqualTo(2);
    assertThat(server.load("db", "t").path("commits")).isEmpty();
    assertThat(table.table().backend().toString()).doesNotContain("hush");
  }

  @ParameterizedTest
  @CsvSource({
    "token, hush-wrong, 401",
    "token, hush\twrong, holds a space",
    "uri, http://me:hush@127.0.0.1, no password",
    "uri, 127.0.0.1 hush, like https://host",
    "catalog, absent, Catalog not found",
    "catalog, a.b, one catalog",
    "credentials.source, mine, 'uc'",
    "oauth.client-id, flink, one way to sign in",
    "oauth.client-secret, hush-wrong, status 401"
  })
  void aWrongOptionIsNamedAndNotQuoted(String key, String value, String expected) {
    Map<String, String> options = key.endsWith("secret") ? server.oauthOptions() : server.options();
    options.put(key, value);

    assertThat(failure(options)).contains(expected).doesNotContain("hush");
  }

  @Test
  void anAddressWithoutTheApiIsNotTakenForAnEmptyCatalog() {
    Map<String, String> options = server.options();
    options.put("uri", server.uri() + "/elsewhere");

    assertThat(failure(options)).contains("404", "Check 'uri'");
  }

  @Test
  void readsOutlastThrottlingAndRepliesThatMakeNoSense() {
    UnityTestTables.managed(server.options());
    Queue<Reply> faults =
        new ConcurrentLinkedQueue<>(
            List.of(
                Reply.error(429, "TooManyRequestsException", "Slow down."),
                new Reply(200, Json.object().put("commits", "none"))));
    server.intercept((request, answer) -> faults.isEmpty() ? answer.get() : faults.poll());

    assertThat(UnityTestTables.find(server.options()).version()).isZero();
    assertThat(faults).isEmpty();
  }

  private static String failure(Map<String, String> options) {
    Throwable failure = catchThrowable(() -> Metastores.open(options).find(UnityTestTables.NAME));
    assertThat(failure).isInstanceOf(DeltaException.class);
    StringWriter trace = new StringWriter();
    failure.printStackTrace(new PrintWriter(trace));
    return trace.toString();
  }

  @Test
  void aTokenServerThatNeverAnswersIsGivenUp() throws IOException {
    try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      Map<String, String> options = server.oauthOptions();
      options.put("oauth.uri", "http://127.0.0.1:" + silent.getLocalPort() + "/oauth");
      UnityLogin login = new UnityLogin(UnitySettings.of(options), Duration.ofMillis(100));

      assertThatThrownBy(login::refresh).hasMessageContaining("gave no token (TimeoutException)");
    }
  }
}
