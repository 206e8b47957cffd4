package dev.flinkdelta.core.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.core.ConcurrentAppendException;
import dev.flinkdelta.core.ConcurrentDeleteDeleteException;
import dev.flinkdelta.core.ConcurrentDeleteReadException;
import dev.flinkdelta.core.ConcurrentTransactionException;
import dev.flinkdelta.core.MetadataChangedException;
import dev.flinkdelta.core.ProtocolChangedException;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.SetTransaction;
import dev.flinkdelta.core.internal.expr.Predicate;
import dev.flinkdelta.core.internal.log.CommitOutcome;
import dev.flinkdelta.core.internal.log.DeltaLog;
import dev.flinkdelta.core.internal.log.LogBackend;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.txn.IsolationLevel;
import dev.flinkdelta.core.internal.txn.RetryPolicy;
import dev.flinkdelta.core.internal.txn.Transaction;
import dev.flinkdelta.core.internal.types.ColumnPath;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.junit.platform.commons.support.ReflectionSupport;

/** The commit stories that must end the same way whoever orders a table's commits. */
public abstract class LogBackendContract {
  protected static final RetryPolicy QUICK =
      new RetryPolicy(3, Duration.ofMillis(1), Duration.ofMillis(1), Duration.ofMinutes(1));
  private static final Predicate IN_A =
      new Predicate.Compare(ColumnPath.of("p"), Predicate.Op.EQ, "a");

  /** Creates a table as {@link Logs#create} does, and returns its version 0. */
  protected abstract Snapshot create(String... properties);

  /** Puts a new, empty table in the place of the last one created. */
  protected abstract void dropAndCreateAgain() throws IOException;

  protected static Transaction append(Snapshot base) {
    return Transaction.on(base).add(Logs.file("ours", "a")).retries(QUICK);
  }

  @Test
  public void racingWritersEachGetTheirOwnVersion() {
    Snapshot start = create();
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

  @Test
  public void eachKindOfConflictHasItsExceptionAndNamesTheWinner() {
    AddFile a = Logs.file("a", "a");
    Snapshot base = Logs.commit(create(), a);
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
    TableRef table = base.table();
    assertThatThrownBy(() -> Logs.create(table)).isInstanceOf(ProtocolChangedException.class);
  }

  @Test
  public void writeSerializableLetsABlindAppendPass() {
    Snapshot base = create();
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
  public void rowIdsStayUniqueAcrossALostRace() {
    Snapshot base = create("delta.enableRowTracking", "true");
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
  public void anAppendOnlyTableCanBeRearrangedButLosesNoRow() {
    Snapshot base = Logs.append(create("delta.appendOnly", "true"), 1);
    assertThatThrownBy(() -> Logs.commit(base, Logs.file("f1", "a").remove(1, true)))
        .hasMessageContaining("append-only");
    assertThat(Logs.commit(base, Logs.file("f1", "a").remove(1, false)).version()).isEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  public void aCommitThatLandedIsRecognizedWhateverTheBackendReplied(boolean saysTaken) {
    Snapshot base =
        intercepted(
            create(),
            attempt -> {
              attempt.get();
              return saysTaken
                  ? new CommitOutcome.LostRace()
                  : new CommitOutcome.Unknown(new IOException("reset"));
            });

    assertThat(append(base).commit().version()).isEqualTo(1);
    assertThat(Logs.paths(base.log().latest())).containsExactly("ours");
    assertThat(base.log().latest().version()).isEqualTo(1);
  }

  @Test
  public void anAttemptThatArrivesAfterItsRepeatLandsNoSecondTime() {
    List<Supplier<CommitOutcome>> delayed = new CopyOnWriteArrayList<>();
    Snapshot base =
        intercepted(
            create(),
            attempt -> {
              delayed.add(attempt);
              return delayed.size() == 1
                  ? new CommitOutcome.Unknown(new IOException("timeout"))
                  : attempt.get();
            });

    append(base).commit();

    assertThat(delayed.get(0).get()).isInstanceOf(CommitOutcome.LostRace.class);
    assertThat(base.log().latest().version()).isEqualTo(1);
  }

  @Test
  public void aRaceThatIsLostAtTheLastMomentIsFollowed() {
    Snapshot start = create();
    AtomicBoolean first = new AtomicBoolean(true);
    Snapshot base =
        intercepted(
            start,
            attempt -> {
              if (first.getAndSet(false)) {
                Logs.append(start, 2);
              }
              return attempt.get();
            });

    assertThat(append(base).commit().version()).isEqualTo(3);
    assertThat(Logs.paths(start.log().latest())).containsExactlyInAnyOrder("f1", "f2", "ours");
  }

  @Test
  public void everyVersionIsReadAcrossCheckpointsAndByTailing() {
    Snapshot start = create("delta.checkpointInterval", "5");
    Logs.append(start, 12);
    DeltaLog log = start.table().log();

    assertThat(log.history().checkpointVersions()).containsExactly(5L, 10L);
    assertThat(log.advance(start).version()).isEqualTo(12);
    Snapshot tail = start;
    for (int version = 1; version <= 12; version++) {
      tail = tail.plus(log.next(tail).orElseThrow());
      assertThat(Logs.paths(tail))
          .hasSize(version)
          .containsExactlyInAnyOrderElementsOf(Logs.paths(log.snapshotAt(version)));
    }
    assertThat(log.next(tail)).isEmpty();
  }

  @Test
  public void aHandleWorksAfterItsJourneyInAJobGraph() throws Exception {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    TableRef table = create().table();
    try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
      out.writeObject(table);
    }
    TableRef copy =
        (TableRef)
            new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();

    Logs.append(copy.at(copy.root()).log().latest(), 1);

    assertThat(Logs.paths(table.log().latest())).containsExactly("f1");
  }

  @Test
  public void aTableThatTookAnothersPlaceGetsNoCommitOfTheOldOne() throws IOException {
    Snapshot old = Logs.append(create(), 1);
    dropAndCreateAgain();

    assertThatThrownBy(append(old)::commit).hasMessageContaining("dropped");
  }

  /** Returns the table through a backend whose commit attempts pass through a function. */
  private static Snapshot intercepted(
      Snapshot table, Function<Supplier<CommitOutcome>, CommitOutcome> around) {
    TableRef real = table.table();
    InvocationHandler handler =
        (proxy, method, arguments) -> {
          Supplier<Object> call =
              () ->
                  ReflectionSupport.invokeMethod(
                      method, real.backend(), arguments == null ? new Object[0] : arguments);
          return method.getName().equals("commit")
              ? around.apply(() -> (CommitOutcome) call.get())
              : call.get();
        };
    Object backend =
        Proxy.newProxyInstance(
            LogBackend.class.getClassLoader(), new Class<?>[] {LogBackend.class}, handler);
    return new TableRef(real.root(), real.fsOptions(), (LogBackend) backend).log().latest();
  }
}
