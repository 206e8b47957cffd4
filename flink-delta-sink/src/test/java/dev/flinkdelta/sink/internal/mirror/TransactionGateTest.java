package dev.flinkdelta.sink.internal.mirror;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.sink.internal.change.ChangeEvent.TransactionMark;
import dev.flinkdelta.sink.internal.change.LogPosition;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.flink.configuration.Configuration;
import org.junit.jupiter.api.Test;

class TransactionGateTest {
  private final List<byte[]> released = new ArrayList<>();

  private TransactionGate gate(String option, String value) {
    return new TransactionGate("lake", Configuration.fromMap(Map.of(option, value)), released::add);
  }

  private static LogPosition event(String transaction, int ordinal) {
    return new LogPosition(new byte[1], false, 0, 0, transaction, ordinal);
  }

  @Test
  void aTransactionWaitsForAsLongAsASnapshotIsComingIn() throws InterruptedException {
    TransactionGate gate = gate("sink.transaction.timeout", "1 s");
    gate.mark(new TransactionMark("x", 2));
    gate.holds(event("x", 1), new byte[1]);
    Thread.sleep(1100);
    gate.holds(new LogPosition(new byte[1], true, 0, 0, null, 0), new byte[1]);
    gate.expire();
    assertThat(released).isEmpty();

    gate.holds(event("x", 2), new byte[1]);
    assertThat(released).hasSize(2);
  }

  @Test
  void marksFarAheadAreForgottenAndCutsWaitForTheRows() {
    TransactionGate gate = gate("sink.transaction.max-size", "2 kb");
    IntStream.range(0, 9).forEach(id -> gate.mark(new TransactionMark("t" + id, 1)));

    assertThat(gate.holds(event("t0", 1), new byte[1])).isFalse();
    for (int id = 1; id < 9; id++) {
      assertThat(gate.isTorn()).isTrue();
      gate.holds(event("t" + id, 1), new byte[1]);
    }
    assertThat(gate.isTorn()).isFalse();
  }
}
