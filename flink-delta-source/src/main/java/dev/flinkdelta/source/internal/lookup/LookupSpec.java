package dev.flinkdelta.source.internal.lookup;

import dev.flinkdelta.source.internal.spec.ScanSpec;
import java.io.Serializable;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

/**
 * All that defines a lookup join. It travels in the job graph.
 *
 * @param keyFields the positions of the join keys in the scan's rows
 * @param shuffled whether rows reach the tasks by way of {@link KeyRouter}
 */
public record LookupSpec(ScanSpec scan, List<Integer> keyFields, boolean shuffled)
    implements Serializable {
  /** Returns the keys of the table's rows. */
  LookupKeys rowKeys() {
    return new LookupKeys(scan.rowType(), keyFields);
  }

  /** Returns the keys of the rows that Flink asks with, which have no other fields. */
  LookupKeys probeKeys() {
    return new LookupKeys(
        RowType.of(keyFields.stream().map(scan.rowType()::getTypeAt).toArray(LogicalType[]::new)),
        IntStream.range(0, keyFields.size()).boxed().toList());
  }

  <T> T option(ConfigOption<T> option) {
    return scan.options().config().get(option);
  }
}
