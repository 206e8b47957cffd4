package dev.flinkdelta.table.internal.source;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.rows.internal.options.LookupOptions;
import dev.flinkdelta.source.internal.lookup.AsyncLookup;
import dev.flinkdelta.source.internal.lookup.LookupSpec;
import dev.flinkdelta.source.internal.lookup.SyncLookup;
import dev.flinkdelta.source.internal.spec.ColumnCheck;
import dev.flinkdelta.source.internal.spec.ScanColumn;
import dev.flinkdelta.source.internal.spec.ScanSpec;
import java.util.Arrays;
import java.util.stream.Stream;
import org.apache.flink.table.connector.source.LookupTableSource.LookupContext;
import org.apache.flink.table.connector.source.LookupTableSource.LookupRuntimeProvider;
import org.apache.flink.table.connector.source.lookup.AsyncLookupFunctionProvider;
import org.apache.flink.table.connector.source.lookup.LookupFunctionProvider;
import org.apache.flink.table.functions.AsyncLookupFunction;
import org.apache.flink.table.functions.LookupFunction;

/** Hands Flink's planner the functions that run a lookup join. */
final class LookupProviders {
  private LookupProviders() {}

  static LookupSpec spec(ScanSpec scan, int[][] keys, boolean shuffled) {
    if (!scan.options().startsWithSnapshot()
        || !scan.query().columns().stream().allMatch(ScanColumn.Data.class::isInstance)) {
      throw new DeltaException(
          "Cannot look up rows in "
              + scan.table()
              + ": a lookup join reads the table's own columns at one version. Leave out metadata"
              + " columns, the change feed and starting options, or use a regular join.");
    }
    ColumnCheck.run(scan);
    return new LookupSpec(
        scan.with(scan.options().asChangelog()).with(scan.query().withEventTime(null)),
        Arrays.stream(keys).map(path -> path[0]).toList(),
        shuffled);
  }

  /**
   * Offered both kinds, the planner takes the asynchronous one unless a hint forbids it. That is
   * slower for local rows, and another operator than savepoints know, so it takes an option.
   */
  static LookupRuntimeProvider of(LookupSpec spec) {
    return spec.scan().options().config().get(LookupOptions.LOOKUP_ASYNC)
        ? new BothKinds(spec)
        : LookupFunctionProvider.of(new SyncLookup(spec));
  }

  /**
   * Tells whether Flink lets a source route a lookup join's rows, as it does from 2.0 on. Finding
   * the source's interface would not prove it, since other connectors bring their own copy to 1.20.
   */
  static boolean canShuffle() {
    return Stream.of(LookupContext.class.getMethods())
        .anyMatch(method -> method.getName().equals("preferCustomShuffle"));
  }

  private record BothKinds(LookupSpec spec)
      implements LookupFunctionProvider, AsyncLookupFunctionProvider {
    @Override
    public LookupFunction createLookupFunction() {
      return new SyncLookup(spec);
    }

    @Override
    public AsyncLookupFunction createAsyncLookupFunction() {
      return new AsyncLookup(spec);
    }
  }
}
