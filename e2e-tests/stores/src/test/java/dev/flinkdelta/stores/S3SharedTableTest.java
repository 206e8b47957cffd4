package dev.flinkdelta.stores;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.cli.internal.command.RootCommand;
import dev.flinkdelta.cli.internal.output.Console;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.sharing.internal.server.SharingServer;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The command as a recipient, who has no credentials for the store that holds the table. */
class S3SharedTableTest {
  private static final String TOKEN = "hush-0123456789";

  @TempDir Path folder;

  @Test
  void presignedUrlsAreReadAndThoseThatTheStoreRefusesAreNotShown() throws Exception {
    try (Minio minio = new Minio(folder.resolve("minio"))) {
      String store =
          minio.options().entrySet().stream()
              .map(option -> "'" + option.getKey() + "' = '" + option.getValue() + "'")
              .collect(Collectors.joining(", "));
      assertThat(
              sql(
                  """
                  CREATE TABLE own (id INT, p STRING) PARTITIONED BY (p) WITH (
                    'table-path' = 's3a://lake/t', 'delta.enableDeletionVectors' = 'true', %s);
                  INSERT INTO own VALUES (1, 'a b+/'), (2, 'a b+/'), (3, 'c');
                  DELETE FROM own WHERE id = 1
                  """
                      .formatted(store)))
          .doesNotContain("Error");

      String read =
          "CREATE CATALOG partner WITH ('type' = 'delta-sharing', 'profile' = '%s');"
                  .formatted(folder.resolve("p.share"))
              + "SELECT * FROM partner.`s.d`.t ORDER BY id";
      try (SharingServer server = serve(minio, Clock.systemUTC())) {
        writeProfile(server);
        assertThat(sql(read))
            .contains("{\"id\":2,\"p\":\"a b+/\"}\n{\"id\":3,\"p\":\"c\"}\n")
            .doesNotContain("\"id\":1");
      }
      try (SharingServer server =
          serve(minio, Clock.offset(Clock.systemUTC(), Duration.ofDays(-1)))) {
        writeProfile(server);
        assertThat(sql(read))
            .contains("s.d.t", "status 403, also to a new URL")
            .doesNotContain(TOKEN, "X-Amz");
      }
    }
  }

  private SharingServer serve(Minio minio, Clock clock) throws IOException {
    String yaml =
        """
        port: 0
        auditLog: audit.jsonl
        authorization: {bearerToken: %s}
        storage: %s
        shares: [{name: s, schemas: [{name: d, tables: [{name: t, location: "s3a://lake/t"}]}]}]
        """
            .formatted(TOKEN, Json.object(minio.options()));
    return SharingServer.start(Files.writeString(folder.resolve("server.yaml"), yaml), clock);
  }

  private void writeProfile(SharingServer server) throws IOException {
    Files.writeString(
        folder.resolve("p.share"),
        Json.write(
            Json.object()
                .put("shareCredentialsVersion", 1)
                .put("endpoint", server.endpoint().toString())
                .put("bearerToken", TOKEN)));
  }

  /** Returns all that the command prints, with any stack trace. */
  private String sql(String statements) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    RootCommand.run(
        new Console(InputStream.nullInputStream(), out, out, false),
        "sql",
        "--verbose",
        "--format",
        "json",
        "--warehouse",
        folder.resolve("warehouse").toString(),
        "-e",
        statements);
    return out.toString(UTF_8);
  }
}
