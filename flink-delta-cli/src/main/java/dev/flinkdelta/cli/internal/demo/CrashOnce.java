package dev.flinkdelta.cli.internal.demo;

import java.util.concurrent.atomic.AtomicReference;
import org.apache.flink.table.functions.ScalarFunction;

/**
 * Passes ids through, and fails its task once when told to. The cluster shares this JVM, so a
 * static field reaches the task.
 */
public final class CrashOnce extends ScalarFunction {
  private static final long serialVersionUID = 1;

  enum State {
    WAITING,
    ARMED,
    CRASHED
  }

  static final AtomicReference<State> STATE = new AtomicReference<>(State.WAITING);

  /** Fails at the last id if it was not told to before, so that every run has its crash. */
  public Long eval(Long id, Long lastId) {
    State state = STATE.get();
    boolean due = state == State.ARMED || (state == State.WAITING && id.equals(lastId));
    if (due && STATE.compareAndSet(state, State.CRASHED)) {
      throw new IllegalStateException("The demo fails this task on purpose.");
    }
    return id;
  }

  @Override
  public boolean isDeterministic() {
    return false;
  }
}
