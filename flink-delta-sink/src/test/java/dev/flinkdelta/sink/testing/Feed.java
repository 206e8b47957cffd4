package dev.flinkdelta.sink.testing;

import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.LongStream;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSource;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.source.legacy.SourceFunction;
import org.apache.flink.streaming.api.transformations.LegacySourceTransformation;

/** A replayable topic that a test fills while jobs read it. */
@SuppressWarnings("deprecation")
public final class Feed<T> {
  private static final Map<String, Feed<?>> ALL = new ConcurrentHashMap<>();

  private final String id = UUID.randomUUID().toString();
  private final TypeInformation<T> type;
  private final List<T> records = new CopyOnWriteArrayList<>();
  private Boundedness boundedness = Boundedness.CONTINUOUS_UNBOUNDED;
  private volatile boolean ended;
  private volatile int emitted;

  public Feed(TypeInformation<T> type) {
    this.type = type;
    ALL.put(id, this);
  }

  public static List<Long> range(long from, long to) {
    return LongStream.range(from, to).boxed().toList();
  }

  public DataStream<T> read(StreamExecutionEnvironment env) {
    emitted = 0;
    DataStreamSource<T> source = env.addSource(new Reader<T>(id), type);
    ((LegacySourceTransformation<T>) source.getTransformation()).setBoundedness(boundedness);
    return source.uid("feed").rebalance();
  }

  /** Tells later jobs that the feed will end, as an overwrite demands. */
  public void declareBounded() {
    boundedness = Boundedness.BOUNDED;
  }

  /** Reads the records that are there now, as a bounded stream. */
  @SuppressWarnings("unchecked")
  public DataStream<T> bounded(StreamExecutionEnvironment env) {
    String key = id;
    return env.fromSequence(-1, records.size() - 1)
        .filter(index -> index >= 0)
        .map(index -> (T) ALL.get(key).records.get(index.intValue()), type);
  }

  public Feed<T> add(List<T> more) {
    records.addAll(more);
    return this;
  }

  public Feed<T> end() {
    ended = true;
    return this;
  }

  /** Tells whether the newest job has taken every record. */
  public boolean drained() {
    return emitted == records.size();
  }

  private static final class Reader<T> implements SourceFunction<T>, CheckpointedFunction {
    private static final long serialVersionUID = 1L;

    private final String id;
    private transient ListState<Integer> state;
    private int offset;
    private volatile boolean cancelled;

    Reader(String id) {
      this.id = id;
    }

    @Override
    @SuppressWarnings("unchecked")
    public void run(SourceContext<T> context) throws InterruptedException {
      Feed<T> feed = (Feed<T>) ALL.get(id);
      while (!cancelled && !(feed.ended && offset == feed.records.size())) {
        feed.emitted = offset;
        if (offset == feed.records.size()) {
          Thread.sleep(2);
          continue;
        }
        synchronized (context.getCheckpointLock()) {
          context.collect(feed.records.get(offset++));
        }
      }
    }

    @Override
    public void cancel() {
      cancelled = true;
    }

    @Override
    public void initializeState(FunctionInitializationContext context) throws Exception {
      state =
          context.getOperatorStateStore().getListState(new ListStateDescriptor<>("at", Types.INT));
      state.get().forEach(restored -> offset = restored);
    }

    @Override
    public void snapshotState(FunctionSnapshotContext context) throws Exception {
      state.update(List.of(offset));
    }
  }
}
