package dev.flinkdelta.core.internal.storage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.core.testing.FaultyStorage;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StorageClientsTest {
  @TempDir Path dir;
  private final Semaphore closed = new Semaphore(0);
  private Location file;

  @BeforeEach
  void watchClients() {
    file =
        Location.parse(
                FaultyStorage.at(
                    dir,
                    (call, at) -> {
                      if (call == FaultyStorage.Call.CLOSE) {
                        closed.release();
                      }
                    }))
            .child("file");
  }

  private Map<String, String> options(String secret) {
    return Map.of(FaultyStorage.WATCHED_FOLDER, dir.toString(), "fs.secret", secret);
  }

  @Test
  void theClientsOfCredentialsThatAreNoLongerUsedAreClosed() throws Exception {
    StorageClients clients = new StorageClients(Duration.ofMillis(1));
    for (String secret : List.of("a", "b", "c")) {
      storageWith(clients, secret).stat(file);
    }

    closed.acquire(3);
    assertThat(storageWith(clients, "a").stat(file)).isEmpty();
  }

  @Test
  void aClientIsSharedAndEndsWithItsLastOwner() throws IOException {
    StorageClients clients = new StorageClients(Duration.ofDays(1));
    StorageClients.Lease writer = clients.own(options("a"));
    StorageClients.Lease reader = clients.own(options("a"));
    storageWith(clients, "a").stat(file);
    storageWith(clients, "a").stat(file);

    writer.close();
    writer.close();
    assertThat(closed.availablePermits()).isZero();
    reader.close();
    assertThat(closed.availablePermits()).isOne();
  }

  @Test
  void anOpenFileKeepsItsClient() throws Exception {
    StorageClients clients = new StorageClients(Duration.ofMillis(1));
    Storage storage = storageWith(clients, "a");
    OutputStream out = storage.create(file);
    ReadableFile in = storage.open(file);

    out.close();
    clients.own(options("a")).close();
    assertThat(closed.availablePermits()).isZero();
    in.close();
    closed.acquire();
  }

  private Storage storageWith(StorageClients clients, String secret) {
    return new RoutingStorage(clients, () -> options(secret), refused -> {});
  }
}
