package dev.flinkdelta.table.internal.source;

import dev.flinkdelta.source.internal.lookup.KeyRouter;
import dev.flinkdelta.source.internal.lookup.LookupSpec;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.abilities.SupportsLookupCustomShuffle;
import org.apache.flink.table.data.RowData;

/**
 * A source that routes the rows of a lookup join with the shuffle hint, so that each task knows its
 * share of the table. Flink 1.20 cannot load this class.
 */
final class ShufflingSource extends DeltaTableSource implements SupportsLookupCustomShuffle {
  /**
   * The planner asks for a join's function, then translates the join's input, and only then asks
   * for the partitioner. That input may hold other joins with this very source, on other keys.
   */
  private final Deque<LookupSpec> unrouted = new ArrayDeque<>();

  private ShufflingSource(DeltaTableSource source) {
    super(source);
  }

  /** The return type keeps a caller's verification from loading this class. */
  static DeltaTableSource of(DeltaTableSource source) {
    return new ShufflingSource(source);
  }

  @Override
  public LookupRuntimeProvider getLookupRuntimeProvider(LookupContext context) {
    LookupSpec spec =
        LookupProviders.spec(scan(), context.getKeys(), context.preferCustomShuffle());
    if (spec.shuffled()) {
      unrouted.push(spec);
    }
    return LookupProviders.of(spec);
  }

  @Override
  public Optional<InputDataPartitioner> getPartitioner() {
    return Optional.ofNullable(unrouted.poll()).map(spec -> new ByKey(new KeyRouter(spec)));
  }

  @Override
  public DynamicTableSource copy() {
    return new ShufflingSource(this);
  }

  private record ByKey(KeyRouter router) implements InputDataPartitioner {
    @Override
    public int partition(RowData keys, int tasks) {
      return router.taskOf(keys, tasks);
    }
  }
}
