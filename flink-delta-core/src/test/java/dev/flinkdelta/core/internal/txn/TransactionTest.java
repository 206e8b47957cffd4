package dev.flinkdelta.core.internal.txn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.core.CommitStateUnknownException;
import dev.flinkdelta.core.ConcurrentAppendException;
import dev.flinkdelta.core.ConcurrentCommitException;
import dev.flinkdelta.core.ConcurrentDeleteDeleteException;
import dev.flinkdelta.core.ConcurrentDeleteReadException;
import dev.flinkdelta.core.ConcurrentTransactionException;
import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.MetadataChangedException;
import dev.flinkdelta.core.ProtocolChangedException;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.Protocol;
import dev.flinkdelta.core.internal.action.SetTransaction;
import dev.flinkdelta.core.internal.expr.Predicate;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.protocol.Protocols;
import dev.flinkdelta.core.internal.storage.LocalStorage;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.storage.NotWrittenException;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.core.testing.FaultyStorage;
import dev.flinkdelta.core.testing.FaultyStorage.Call;
import dev.flinkdelta.core.testing.Logs;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TransactionTest {
  private static final RetryPolicy QUICK =
      new RetryPolicy(3, Duration.ofMillis(1), Duration.ofMillis(1), Duration.ofMinutes(1));
  private static final Predicate IN_A =
      new Predicate.Compare(ColumnPath.of("p"), Predicate.Op.EQ, "a");

  @TempDir Path dir;

  /** Returns version 0 of a table whose store runs a hook from then on. */
  private Snapshot faulty(FaultyStorage.Hook hook) {
    Logs.create(dir);
    return TableRef.of(FaultyStorage.at(dir, hook)).log().latest();
  }

  private static Transaction append(Snapshot base) {
    return Transaction.on(base).add(Logs.file("ours", "a")).retries(QUICK);
  }

  @Test
  void racingWritersEachGetTheirOwnVersion() {
    Snapshot start = Logs.create(dir);
    List<CompletableFuture<Void>> writers =
        IntStream.range(0, 8)
            .mapToObj(
                writer ->
                    CompletableFuture.runAsync(
                        () -> {
                          Snapshot tip = start;
                          for (int i = 0; i < 5; i++) {
                            tip = Logs.commit(tip, Logs.file(writer + "-" + i, "a"));
                          }
                        },
                        task -> new Thread(task).start()))
            .toList();
    writers.forEach(CompletableFuture::join);
    assertThat(start.log().latest().version()).isEqualTo(40);
    assertThat(Logs.paths(start.log().latest())).hasSize(40).doesNotHaveDuplicates();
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
  void eachKindOfConflictHasItsExceptionAndNamesTheWinner() {
    AddFile a = Logs.file("a", "a");
    Snapshot base = Logs.commit(Logs.create(dir), a);
    Snapshot tip = Logs.commit(base, Logs.file("b", "b"));
    assertThat(append(base).reads(IN_A).commit().conflicts()).isEqualTo(1);
    assertThatThrownBy(append(tip).reads(IN_A)::commit)
        .isInstanceOf(ConcurrentAppendException.class)
        .hasMessageContaining("version 3 (WRITE");

    base = base.log().latest();
    Logs.commit(base, a.remove(1, true), new SetTransaction("app", 1, 1L));
    assertThatThrownBy(append(base).add(a.remove(1, true))::commit)
        .isInstanceOf(ConcurrentDeleteDeleteException.class);
    assertThatThrownBy(append(base).readsFiles(List.of(a))::commit)
        .isInstanceOf(ConcurrentDeleteReadException.class);
    assertThatThrownBy(append(base).add(new SetTransaction("app", 1, 1L))::commit)
        .isInstanceOf(ConcurrentTransactionException.class);
    Transaction.on(base).metadata(base.metadata().withProperty("owner", "x")).commit();
    assertThatThrownBy(append(base)::commit).isInstanceOf(MetadataChangedException.class);
    assertThatThrownBy(() -> Logs.create(dir)).isInstanceOf(ProtocolChangedException.class);
  }

  @Test
  void writeSerializableLetsABlindAppendPass() {
    Snapshot base = Logs.create(dir);
    Logs.append(base, 1);
    assertThat(
            append(base)
                .reads(IN_A)
                .isolation(IsolationLevel.WRITE_SERIALIZABLE)
                .commit()
                .version())
        .isEqualTo(2);
  }

  @Test
  void rowIdsStayUniqueAcrossALostRace() {
    Snapshot base = Logs.create(dir, "delta.enableRowTracking", "true");
    Logs.append(base, 1);
    Snapshot tip = append(base).commit().snapshot();
    assertThat(
            tip.files()
                .mapNonNull(file -> file.baseRowId() + "@" + file.defaultRowCommitVersion())
                .toList())
        .containsExactlyInAnyOrder("0@1", "10@2");
    assertThat(tip.domain("delta.rowTracking").orElseThrow().configuration())
        .isEqualTo("{\"rowIdHighWaterMark\":19}");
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

  @Test
  void anAppendOnlyTableCanBeRearrangedButLosesNoRow() {
    Snapshot base = Logs.append(Logs.create(dir, "delta.appendOnly", "true"), 1);
    assertThatThrownBy(() -> Logs.commit(base, Logs.file("f1", "a").remove(1, true)))
        .hasMessageContaining("append-only");
    assertThat(Logs.commit(base, Logs.file("f1", "a").remove(1, false)).version()).isEqualTo(2);
  }
}
