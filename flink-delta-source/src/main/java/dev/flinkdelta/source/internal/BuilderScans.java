package dev.flinkdelta.source.internal;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.metastore.Entry;
import dev.flinkdelta.core.internal.metastore.TableName;
import dev.flinkdelta.rows.internal.options.ConsumerOptions;
import dev.flinkdelta.rows.internal.options.NameOptions;
import dev.flinkdelta.rows.internal.options.ValidatedOptions;
import dev.flinkdelta.source.internal.plan.LogAccess;
import dev.flinkdelta.source.internal.spec.ReadOptions;
import dev.flinkdelta.source.internal.spec.ScanSpec;
import java.time.ZoneId;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Opens the table that a DataStream builder names. */
public final class BuilderScans {
  private BuilderScans() {}

  /** Returns a scan of no columns yet. With a catalog's options, the path is a name in it. */
  public static ScanSpec open(
      String tablePath,
      @Nullable Map<String, String> catalog,
      Map<String, String> given,
      boolean continuous) {
    if (!continuous && ValidatedOptions.of(given).config().contains(ConsumerOptions.CONSUMER_ID)) {
      throw new DeltaException(
          "Cannot read "
              + tablePath
              + " as a consumer with a bounded source. Use forContinuousRowData, with an ending"
              + " version or time if it is to end.");
    }
    if (catalog == null) {
      return open(TableRef.of(tablePath, given), given, continuous);
    }
    Entry.Table named =
        new TableName(catalog, tablePath, ValidatedOptions.of(given).fsOptions()).require();
    return open(named.table(), NameOptions.under(given, named), continuous);
  }

  private static ScanSpec open(TableRef table, Map<String, String> given, boolean continuous) {
    return LogAccess.open(
        table, ReadOptions.ofBuilder(table, given, continuous, ZoneId.systemDefault()));
  }
}
