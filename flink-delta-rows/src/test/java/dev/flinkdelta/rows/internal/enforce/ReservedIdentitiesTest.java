package dev.flinkdelta.rows.internal.enforce;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.core.MetadataChangedException;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.schema.IdentityColumn;
import dev.flinkdelta.core.internal.txn.RetryPolicy;
import dev.flinkdelta.core.internal.txn.Transaction;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.LongSupplier;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReservedIdentitiesTest {
  private static final RetryPolicy QUICK =
      new RetryPolicy(1000, Duration.ofMillis(1), Duration.ofMillis(2), Duration.ofMinutes(2));

  @TempDir Path folder;

  private Snapshot create(long start, long step) {
    StructField id =
        new IdentityColumn(start, step, false, null, null)
            .applyTo(new StructField("id", PrimitiveType.LONG, true));
    TableRef table = TableRef.of(folder.resolve(start + "_" + step).toString());
    return Transaction.create(table.log(), Metadata.create(StructType.of(id), List.of(), Map.of()))
        .commit()
        .snapshot();
  }

  private static LongSupplier writerOf(Snapshot table, boolean endless) {
    return new ReservedIdentities(table.table(), table.metadata(), QUICK, endless)
        .of(table.schema().field(0));
  }

  private static IdentityColumn columnOf(Snapshot table) {
    return IdentityColumn.of(table.log().latest().schema().field(0)).orElseThrow();
  }

  @ParameterizedTest
  @CsvSource({"1, 1", "-7, 3", "100, -10"})
  void racingWritersGetDistinctValuesOfTheSequenceBehindTheMark(long start, long step)
      throws Exception {
    Snapshot table = create(start, step);
    ExecutorService threads = Executors.newFixedThreadPool(4);
    List<Long> values = new ArrayList<>();
    try {
      Callable<List<Long>> writer =
          () -> LongStream.generate(writerOf(table, false)).limit(1500).boxed().toList();
      for (Future<List<Long>> done : threads.invokeAll(Collections.nCopies(8, writer))) {
        values.addAll(done.get());
      }
    } finally {
      threads.shutdownNow();
    }

    long last = (columnOf(table).mark() - start) / step;
    assertThat(new HashSet<>(values))
        .hasSize(12_000)
        .contains(start)
        .allMatch(
            value ->
                (value - start) % step == 0
                    && (value - start) / step >= 0
                    && (value - start) / step <= last);
    assertThat(table.log().latest().version()).isEqualTo(16);
  }

  @Test
  void aStreamReservesOnceForMillionsOfRows() {
    Snapshot table = create(1, 1);

    assertThat(LongStream.generate(writerOf(table, true)).limit(3_000_000).max())
        .hasValue(3_000_000);
    assertThat(table.log().latest().version()).isEqualTo(1);
    // Without this tag, the reservation would fail every Spark writer.
    assertThat(
            table
                .log()
                .commit(1)
                .info()
                .json()
                .path("tags")
                .path("delta.identity.schemaUpdate")
                .asText())
        .isEqualTo("true");
  }

  @ParameterizedTest
  @CsvSource({
    "9223372036854775805, 1, 3",
    "-9223372036854775803, -2, 3",
    "-9223372036854775808, 9223372036854775807, 3"
  })
  void theLastValuesAreUsedAndTheNextIsRefused(long start, long step, int count) {
    LongSupplier writer = writerOf(create(start, step), true);

    for (int i = 0; i < count; i++) {
      assertThat(writer.getAsLong()).isEqualTo(start + i * step);
    }
    assertThatThrownBy(writer::getAsLong).hasMessageContainingAll("`id`", "overflow");
  }

  @Test
  void otherCommitsFollowAReservationAndKeepItsMark() {
    Snapshot before = create(1, 1);
    writerOf(before, false).getAsLong();

    Transaction.on(before).add(AddFile.of("file", Map.of(), 1, 0, null)).commit();
    Transaction.on(before).metadata(before.metadata().withProperty("owner", "me")).commit();

    assertThat(before.log().latest().metadata().configuration()).containsEntry("owner", "me");
    assertThat(writerOf(before, false).getAsLong()).isEqualTo(1001);
  }

  @Test
  void aMarkThatWentBackIsAConflictAndEndsTheWriter() {
    Snapshot empty = create(1, 1);
    LongSupplier writer = writerOf(empty, false);
    LongStream.generate(writer).limit(1000).forEach(value -> {});
    Snapshot reserved = empty.log().latest();
    Transaction.on(reserved).metadata(empty.metadata()).commit();
    assertThat(writerOf(empty, true).getAsLong()).isEqualTo(1);

    assertThatThrownBy(writer::getAsLong).hasMessageContaining("dropped or replaced");
    assertThatThrownBy(
            () -> Transaction.on(reserved).add(AddFile.of("file", Map.of(), 1, 0, null)).commit())
        .isInstanceOf(MetadataChangedException.class);
  }
}
