package dev.flinkdelta.core.internal.txn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.core.CommitStateUnknownException;
import dev.flinkdelta.core.ConcurrentCommitException;
import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Protocol;
import dev.flinkdelta.core.internal.log.CheckpointWriter;
import dev.flinkdelta.core.internal.log.LogCleaner;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.protocol.Protocols;
import dev.flinkdelta.core.internal.storage.LocalStorage;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.storage.NotWrittenException;
import dev.flinkdelta.core.testing.FaultyStorage;
import dev.flinkdelta.core.testing.FaultyStorage.Call;
import dev.flinkdelta.core.testing.LogBackendContract;
import dev.flinkdelta.core.testing.Logs;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Commits on the file system: the contract, and the faults of a store. */
class TransactionTest extends LogBackendContract {

  @TempDir Path dir;

  /** Returns version 0 of a table whose store runs a hook from then on. */
  private Snapshot faulty(FaultyStorage.Hook hook) {
    Logs.create(dir);
    return TableRef.of(FaultyStorage.at(dir, hook)).log().latest();
  }

  @Override
  protected Snapshot create(String... properties) {
    return Logs.create(dir, properties);
  }

  @Override
  protected void dropAndCreateAgain() throws IOException {
    new LocalStorage().deleteRecursively(Location.of(dir));
    Logs.create(dir);
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3, 9})
  void aWriterThatStallsWhileTheLogIsCleanedNeverReportsSuccess(int others) {
    Snapshot first =
        Logs.append(Logs.create(dir, "delta.logRetentionDuration", "interval 2 seconds"), 1);
    Snapshot base =
        TableRef.of(
                FaultyStorage.at(
                    dir,
                    (call, file) -> {
                      if (call == Call.PUT_IF_ABSENT) {
                        overtakeAndClean(Logs.append(first, others));
                      }
                    }))
            .log()
            .latest();

    assertThatThrownBy(append(base)::commit)
        .isInstanceOf(CommitStateUnknownException.class)
        .hasMessageContainingAll("version 2", "delta.logRetentionDuration");

    assertThat(first.log().commitIfPresent(2)).isEmpty();
    assertThat(Logs.paths(first.log().latest())).hasSize(1 + others).doesNotContain("ours");
  }

  @Test
  void aCreationThatStallsWhileTheLogIsCleanedNeverReportsSuccess() {
    String stalling =
        FaultyStorage.at(
            dir,
            (call, file) -> {
              if (call == Call.PUT_IF_ABSENT) {
                overtakeAndClean(Logs.append(Logs.create(dir), 2));
              }
            });

    assertThatThrownBy(() -> Logs.create(stalling)).isInstanceOf(CommitStateUnknownException.class);
    assertThat(TableRef.of(dir.toString()).log().history().earliestVersion()).isEqualTo(2);
  }

  @Test
  void aCommitThatIsCheckpointedBeforeItIsConfirmedStands() {
    Snapshot base =
        faulty(
            (call, file) -> {
              if (call == Call.AFTER_PUT_IF_ABSENT) {
                overtakeAndClean(TableRef.of(dir.toString()).log().latest());
              }
            });

    assertThat(Logs.paths(append(base).commit().snapshot())).containsExactly("ours");
  }

  private static void overtakeAndClean(Snapshot tip) throws IOException {
    CheckpointWriter.write(tip);
    LogCleaner.clean(tip, Instant.now().plus(Duration.ofDays(99)));
  }

  @Test
  void aTableCannotBeMadeCatalogManagedByItsPath() {
    assertThatThrownBy(() -> Logs.create(dir, "delta.feature.catalogManaged", "supported"))
        .hasMessageContaining("catalog");
    assertThat(TableRef.of(dir.toString()).log().exists()).isFalse();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aCommitWhoseReplyIsLostOrSaysTakenIsRecognizedAsOurs(boolean saysTaken) {
    Snapshot base =
        faulty(
            (call, file) -> {
              if (call == Call.AFTER_PUT_IF_ABSENT) {
                throw saysTaken
                    ? new FileAlreadyExistsException(file.toString())
                    : new IOException("connection reset");
              }
            });
    assertThat(append(base).commit().version()).isEqualTo(1);
    assertThat(base.log().latest().version()).isEqualTo(1);
  }

  @Test
  void aSureFailureAndAnUnknownOneAreToldApart() {
    AtomicBoolean sure = new AtomicBoolean(true);
    Snapshot base =
        faulty(
            (call, file) -> {
              if (call == Call.PUT_IF_ABSENT) {
                throw sure.get()
                    ? new NotWrittenException(file, new IOException("disk full"))
                    : new IOException("reset");
              }
            });
    assertThatThrownBy(append(base)::commit)
        .isExactlyInstanceOf(DeltaException.class)
        .hasMessageContainingAll("disk full", "Nothing was committed");
    sure.set(false);
    assertThatThrownBy(append(base)::commit).isInstanceOf(CommitStateUnknownException.class);
  }

  @Test
  void aStoreThatStopsAnsweringGivesATimeout() {
    CompletableFuture<Void> answer = new CompletableFuture<>();
    Snapshot base =
        faulty(
            (call, file) -> {
              if (call == Call.PUT_IF_ABSENT) {
                answer.join();
              }
            });
    assertThatThrownBy(
            append(base)
                    .retries(
                        new RetryPolicy(3, Duration.ZERO, Duration.ZERO, Duration.ofMillis(500)))
                ::commit)
        .hasMessageContainingAll("did not answer within 500 ms", "sink.commit.timeout");
    answer.cancel(true);
  }

  @Test
  void retriesEndWhenAnotherWriterAlwaysWins() {
    Snapshot base =
        faulty(
            (call, file) -> {
              if (call == Call.PUT_IF_ABSENT) {
                Logs.append(TableRef.of(dir.toString()).log().latest(), 1);
              }
            });
    assertThatThrownBy(append(base)::commit)
        .isInstanceOf(ConcurrentCommitException.class)
        .hasMessageContainingAll("4 times", "sink.commit.max-retries");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 2, 5})
  void aRecreatedTableGetsNoCommitOfTheOldOne(int newVersions) throws IOException {
    Snapshot old = Logs.append(Logs.create(dir), 2);
    new LocalStorage().deleteRecursively(Location.of(dir));
    Logs.append(Logs.create(dir), newVersions);
    assertThatThrownBy(append(old)::commit).hasMessageContaining("dropped and recreated");
    assertThatThrownBy(() -> old.log().advance(old)).hasMessageContaining("dropped and recreated");
    assertThat(old.log().latest().version()).isEqualTo(newVersions);
  }

  @Test
  void anAppendNeitherListsTheLogNorReadsAFileList() {
    List<Call> calls = new CopyOnWriteArrayList<>();
    Snapshot base = faulty((call, file) -> calls.add(call));
    calls.clear();
    append(base).commit();
    assertThat(calls).doesNotContain(Call.LIST, Call.OPEN).containsOnlyOnce(Call.PUT_IF_ABSENT);
  }

  @Test
  void theProtocolRisesOnlyAsFarAsNeeded() {
    assertThat(Logs.create(dir.resolve("plain")).protocol()).isEqualTo(Protocols.DEFAULT);
    Snapshot feed = Logs.create(dir.resolve("feed"), "delta.enableChangeDataFeed", "true");
    assertThat(feed.protocol()).isEqualTo(new Protocol(1, 4, Set.of(), Set.of()));
    assertThat(
            Transaction.on(feed)
                .metadata(
                    feed.metadata().withProperty("delta.feature.deletionVectors", "supported"))
                .commit()
                .snapshot()
                .protocol())
        .isEqualTo(
            new Protocol(
                3,
                7,
                Set.of("deletionVectors"),
                Set.of(
                    "appendOnly",
                    "invariants",
                    "checkConstraints",
                    "changeDataFeed",
                    "generatedColumns",
                    "deletionVectors")));
  }
}
