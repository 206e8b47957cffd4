package dev.flinkdelta.table.internal.maintenance;

import dev.flinkdelta.table.internal.session.Session;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import java.util.function.Consumer;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.function.SerializableSupplier;
import org.jspecify.annotations.Nullable;

/** The end of a maintenance job: tasks do the work, and send the client small reports of it. */
public final class Reports {
  private Reports() {}

  /** One task's work. */
  public interface Worker<T, R> {
    void accept(T element, Consumer<R> out) throws IOException;

    default void finish(Consumer<R> out) throws IOException {}

    /** Called after a failure too. */
    default void close() throws IOException {}
  }

  /** Runs the job, with a new worker for each task. */
  public static <T, R extends Serializable> List<R> collect(
      DataStream<T> input, String jobName, SerializableSupplier<Worker<T, R>> workers) {
    DataStream<byte[]> reports =
        input
            .transform(jobName, JobMessages.TYPE, new Operator<>(workers))
            .setParallelism(JobMessages.parallelism(input))
            // The exchange keeps the reports of a failed task attempt from reaching the client.
            .rebalance();
    return Session.collect(reports, jobName).stream().map(JobMessages::<R>unpack).toList();
  }

  private static final class Operator<T, R extends Serializable>
      extends AbstractStreamOperator<byte[]>
      implements OneInputStreamOperator<T, byte[]>, BoundedOneInput {
    private static final long serialVersionUID = 1L;

    private final SerializableSupplier<Worker<T, R>> workers;
    private transient @Nullable Worker<T, R> worker;

    Operator(SerializableSupplier<Worker<T, R>> workers) {
      this.workers = workers;
    }

    @Override
    public void processElement(StreamRecord<T> element) throws IOException {
      if (worker == null) {
        worker = workers.get();
      }
      worker.accept(element.getValue(), this::emit);
    }

    @Override
    public void endInput() throws IOException {
      if (worker != null) {
        worker.finish(this::emit);
      }
    }

    @Override
    public void close() throws Exception {
      try {
        if (worker != null) {
          worker.close();
        }
      } finally {
        super.close();
      }
    }

    private void emit(R report) {
      output.collect(new StreamRecord<>(JobMessages.pack(report)));
    }
  }
}
