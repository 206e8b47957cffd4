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
      new RoutingStorage(clients, () -> options(secret)).stat(file);
    }

    closed.acquire(3);
    assertThat(new RoutingStorage(clients, () -> options("a")).stat(file)).isEmpty();
  }

  @Test
  void aClientIsSharedAndEndsWithItsLastOwner() throws IOException {
    StorageClients clients = new StorageClients(Duration.ofDays(1));
    StorageClients.Lease writer = clients.own(options("a"));
    StorageClients.Lease reader = clients.own(options("a"));
    new RoutingStorage(clients, () -> options("a")).stat(file);
    new RoutingStorage(clients, () -> options("a")).stat(file);

    writer.close();
    writer.close();
    assertThat(closed.availablePermits()).isZero();
    reader.close();
    assertThat(closed.availablePermits()).isOne();
  }

  @Test
  void anOpenFileKeepsItsClient() throws Exception {
    StorageClients clients = new StorageClients(Duration.ofMillis(1));
    Storage storage = new RoutingStorage(clients, () -> options("a"));
    OutputStream out = storage.create(file);
    ReadableFile in = storage.open(file);

    out.close();
    clients.own(options("a")).close();
    assertThat(closed.availablePermits()).isZero();
    in.close();
    closed.acquire();
  }
}
