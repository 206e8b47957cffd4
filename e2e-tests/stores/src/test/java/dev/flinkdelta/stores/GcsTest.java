package dev.flinkdelta.stores;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.storage.NotWrittenException;
import dev.flinkdelta.core.internal.storage.Storage;
import dev.flinkdelta.core.internal.storage.Storage.Content;
import dev.flinkdelta.core.testing.Logs;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import org.assertj.core.util.Throwables;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Google's own connector, against our stand-in for Google Cloud Storage. */
class GcsTest extends StoreContract {
  /** More than two of the chunks in which an upload is sent. */
  private static final int LARGE = 20 << 20;

  private Gcs gcs;
  private Storage storage;
  private Location file;

  @BeforeEach
  void start() throws IOException {
    gcs = new Gcs();
    TableRef table = newTable();
    storage = table.storage();
    file = table.root().child("file");
  }

  @AfterEach
  void stop() {
    gcs.close();
  }

  @Override
  Store store() {
    return gcs;
  }

  /** Runs another writer just before the next request of an upload that has this method. */
  private void beforeNextUpload(String method, Runnable other) {
    AtomicBoolean pending = new AtomicBoolean(true);
    gcs.before =
        request -> {
          if (request.startsWith(method + " /upload") && pending.getAndSet(false)) {
            other.run();
          }
          return 0;
        };
  }

  @ParameterizedTest
  @ValueSource(strings = {"POST", "PUT"})
  void aCommitThatIsOvertakenDuringItsUploadTakesTheNextVersion(String method) {
    Snapshot base = Logs.create(newTable());
    beforeNextUpload(method, () -> Logs.commit(base, Logs.file("theirs", "b")));

    Snapshot tip = Logs.commit(base, Logs.file("ours", "a"));

    assertThat(tip.version()).isEqualTo(2);
    assertThat(Logs.paths(tip.log().latest())).containsExactlyInAnyOrder("ours", "theirs");
    assertThat(gcs.requests)
        .filteredOn(request -> request.matches("POST .*\\d{20}\\.json.*"))
        .hasSize(4)
        .allMatch(request -> request.contains("ifGenerationMatch=0"));
  }

  @ParameterizedTest
  @ValueSource(ints = {HttpProxy.CUT, 503, 412})
  void aCommitThatLandedIsRecognizedAsOursWhateverTheReply(int spoiled) {
    Snapshot base = Logs.create(newTable());
    AtomicBoolean pending = new AtomicBoolean(true);
    gcs.after =
        (request, status) ->
            request.startsWith("PUT") && pending.getAndSet(false) ? spoiled : status;

    assertThat(Logs.append(base, 1).version()).isEqualTo(1);

    assertThat(pending).isFalse();
    assertThat(base.log().latest().version()).isEqualTo(1);
  }

  @Test
  void throttlingServerErrorsAndShortPagesLoseNothing() {
    Snapshot base = Logs.create(newTable());
    Queue<String> failing = new ConcurrentLinkedQueue<>(List.of("POST", "PUT", "GET"));
    gcs.longestPage = 2;
    gcs.before =
        request -> {
          String method = request.substring(0, request.indexOf(' '));
          return !failing.remove(method) ? 0 : method.equals("POST") ? 429 : 503;
        };

    Snapshot tip = Logs.append(base, 6);

    assertThat(Logs.paths(tip.log().latest())).hasSize(6);
    assertThat(failing).isEmpty();
    assertThat(gcs.requests).anyMatch(request -> request.contains("pageToken"));
  }

  @Test
  void anInterruptDuringTheUploadLeavesTheWholeFile() throws IOException {
    byte[] bytes = new byte[LARGE];
    new Random(1).nextBytes(bytes);
    CompletableFuture<Boolean> landed = new CompletableFuture<>();
    gcs.after =
        (request, status) -> {
          if (request.startsWith("PUT") && status != 308) {
            landed.complete(true);
          }
          return status;
        };
    Thread writer = Thread.currentThread();
    CompletableFuture<Boolean> noticed = new CompletableFuture<>();
    // The upload is held, or it could end before the writer wakes to its interrupt.
    beforeNextUpload(
        "PUT",
        () -> {
          writer.interrupt();
          noticed.join();
        });

    assertThatThrownBy(() -> storage.putIfAbsent(file, Content.of(bytes)))
        .isInstanceOf(InterruptedIOException.class);

    assertThat(Thread.interrupted()).isTrue();
    noticed.complete(true);
    landed.join();
    assertThat(storage.readAll(file)).isEqualTo(bytes);
  }

  @Test
  void contentThatFailsOrIsInterruptedUploadsNothing() throws IOException {
    storage.put(file, Content.of(new byte[] {1}));
    gcs.requests.clear();

    assertThatThrownBy(
            () ->
                storage.put(
                    file,
                    out -> {
                      out.write(new byte[LARGE]);
                      throw new IllegalStateException("the content failed");
                    }))
        .hasMessage("the content failed");
    assertThatThrownBy(() -> storage.put(file, out -> Thread.currentThread().interrupt()))
        .isInstanceOf(NotWrittenException.class);

    assertThat(Thread.interrupted()).isTrue();
    assertThat(gcs.requests).isEmpty();
    assertThat(storage.readAll(file)).containsExactly(1);
  }

  @Test
  void putReplacesInOneStepThoughAnotherWriterComesBetween() throws IOException {
    storage.put(file, Content.of(new byte[] {1}));
    beforeNextUpload(
        "PUT",
        () -> {
          try {
            storage.put(file, Content.of(new byte[] {2}));
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        });

    storage.put(file, Content.of(new byte[] {3}));

    assertThat(storage.readAll(file)).containsExactly(3);
    assertThat(gcs.requests).noneMatch(request -> request.startsWith("DELETE"));
  }

  @Test
  void aFileIsRenamedIntoANewFolder() throws IOException {
    Location moved = file.parent().child("new/moved");
    storage.put(file, Content.of(new byte[] {1}));

    storage.rename(file, moved);

    assertThat(storage.readAll(moved)).containsExactly(1);
    assertThat(storage.stat(file)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"wrong-secret", "wrong-secret\nand more"})
  void aWrongTokenIsAnErrorThatDoesNotRepeatIt(String token) {
    Map<String, String> options = gcs.anonymousOptions();
    options.put("fs.gs.auth.access.token", token);

    assertThatThrownBy(() -> Logs.create(TableRef.of("gs://lake/t", options)))
        .hasStackTraceContaining(token.contains("\n") ? "Give the token alone" : "401")
        .satisfies(e -> assertThat(Throwables.getStackTrace(e)).doesNotContain("wrong-secret"));
  }
}
