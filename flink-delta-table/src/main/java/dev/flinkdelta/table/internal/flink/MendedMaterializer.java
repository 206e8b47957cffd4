package dev.flinkdelta.table.internal.flink;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.List;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.base.ListSerializer;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.AbstractStreamOperatorFactory;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperatorFactory;
import org.apache.flink.streaming.api.operators.Output;
import org.apache.flink.streaming.api.operators.StreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperatorFactory;
import org.apache.flink.streaming.api.operators.StreamOperatorFactoryUtil;
import org.apache.flink.streaming.api.operators.StreamOperatorParameters;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.tasks.StreamTask;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.function.ThrowingConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs Flink's materializer so that it loses no retraction.
 *
 * <p>That operator keeps a list of each key's rows, which puts the changes of a join or a Top-N in
 * order. It assumes that the table began empty, and so drops the retraction of any row that it has
 * not seen. It also turns an UPDATE_BEFORE into a DELETE, which hides an update from the sink.
 */
final class MendedMaterializer extends AbstractStreamOperatorFactory<RowData>
    implements OneInputStreamOperatorFactory<RowData, RowData> {
  private static final long serialVersionUID = 1L;

  /** What the query does, which decides what a retraction that matches no listed row means. */
  enum Mode {
    /**
     * Any query. The retraction is of a row from before the job, and applies unless the key has a
     * newer row.
     */
    QUERY,
    /**
     * A copy of one source, so each key's changes come in order. The retraction is of the key's
     * row, even if it lacks columns or has other values in some.
     */
    MIRROR,
    /**
     * A copy into a table with an ordering column. That decides between all changes, so no row is
     * listed.
     */
    ORDERED_MIRROR
  }

  private final StreamOperatorFactory<RowData> original;
  private final Mode mode;

  MendedMaterializer(StreamOperatorFactory<RowData> original, Mode mode) {
    this.original = original;
    this.mode = mode;
    setChainingStrategy(original.getChainingStrategy());
  }

  /** Tells whether this is the default materializer, the one whose state we can read. */
  static boolean canMend(StreamOperatorFactory<?> factory) {
    return nameOf(factory).equals("SinkUpsertMaterializer");
  }

  /** Tells whether this carries out Flink 2.3's ON CONFLICT DO ERROR or DO NOTHING. */
  static boolean resolvesConflicts(StreamOperatorFactory<?> factory) {
    return nameOf(factory).equals("WatermarkCompactingSinkMaterializer");
  }

  private static String nameOf(StreamOperatorFactory<?> factory) {
    return factory
        .getStreamOperatorClass(MendedMaterializer.class.getClassLoader())
        .getSimpleName();
  }

  @Override
  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
  public <T extends StreamOperator<RowData>> T createStreamOperator(
      StreamOperatorParameters<RowData> parameters) {
    Task task = new Task(parameters);
    return (T) intercept(OneInputStreamOperator.class, task.flink, "processElement", task::process);
  }

  @Override
  @SuppressWarnings("rawtypes")
  public Class<? extends StreamOperator> getStreamOperatorClass(ClassLoader loader) {
    return original.getStreamOperatorClass(loader);
  }

  /** Replaces one method. A class that delegates would miss the methods of the next Flink. */
  @SuppressWarnings("unchecked")
  private static Object intercept(
      Class<?> type,
      Object target,
      String name,
      ThrowingConsumer<StreamRecord<RowData>, Exception> replacement) {
    return Proxy.newProxyInstance(
        type.getClassLoader(),
        new Class<?>[] {type},
        (proxy, method, arguments) -> {
          if (method.getName().equals(name) && method.getParameterCount() == 1) {
            replacement.accept((StreamRecord<RowData>) arguments[0]);
            return null;
          }
          try {
            return method.invoke(target, arguments);
          } catch (InvocationTargetException e) {
            throw e.getCause();
          }
        });
  }

  /** One subtask's materializer. */
  private final class Task {
    private final Output<StreamRecord<RowData>> output;
    private final OneInputStreamOperator<RowData, RowData> flink;
    private @Nullable ValueState<List<RowData>> listed;
    private @Nullable RowData current;
    private RowKind kind = RowKind.INSERT;

    @SuppressWarnings("unchecked")
    Task(StreamOperatorParameters<RowData> parameters) {
      output = parameters.getOutput();
      flink =
          StreamOperatorFactoryUtil
              .<RowData, OneInputStreamOperator<RowData, RowData>>createOperator(
                  original,
                  (StreamTask<RowData, ?>) parameters.getContainingTask(),
                  parameters.getStreamConfig(),
                  (Output<StreamRecord<RowData>>)
                      intercept(Output.class, output, "collect", this::emit),
                  parameters.getOperatorEventDispatcher())
              .f0;
    }

    void process(StreamRecord<RowData> record) throws Exception {
      current = record.getValue();
      kind = current.getRowKind();
      if (mode == Mode.ORDERED_MIRROR) {
        emit(record);
      } else if (kind == RowKind.INSERT || kind == RowKind.UPDATE_AFTER) {
        flink.processElement(record);
      } else {
        retract(record);
      }
    }

    private void retract(StreamRecord<RowData> record) throws Exception {
      int rows = countListed();
      if (rows == 0) {
        emit(record);
        return;
      }
      flink.processElement(record);
      if (mode == Mode.MIRROR && countListed() == rows) {
        listed().clear();
        emit(record);
      }
    }

    /** Passes a row on, and the one that came in with the kind that it came with. */
    @SuppressWarnings("ReferenceEquality")
    private void emit(StreamRecord<RowData> record) {
      if (record.getValue() == current) {
        record.getValue().setRowKind(kind);
      }
      output.collect(record);
    }

    private int countListed() throws Exception {
      List<RowData> rows = listed().value();
      return rows == null ? 0 : rows.size();
    }

    private ValueState<List<RowData>> listed() {
      if (listed == null) {
        // Flink finds the operator's own state by its name, and ignores the rest of the descriptor.
        listed =
            ((AbstractStreamOperator<?>) flink)
                .getRuntimeContext()
                .getState(
                    new ValueStateDescriptor<>(
                        "values", new ListSerializer<>(new RowDataSerializer())));
      }
      return listed;
    }
  }
}
