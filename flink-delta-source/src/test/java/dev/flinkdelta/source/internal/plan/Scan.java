package dev.flinkdelta.source.internal.plan;

import dev.flinkdelta.format.internal.read.ReadCounters;
import dev.flinkdelta.format.testing.ModelTable;
import dev.flinkdelta.source.internal.reader.TableSplitOpener;
import dev.flinkdelta.source.internal.spec.ReadOptions;
import dev.flinkdelta.source.internal.spec.ScanSpec;
import dev.flinkdelta.source.internal.split.Cursor;
import dev.flinkdelta.source.internal.split.FileSplit;
import dev.flinkdelta.source.internal.split.ScanPosition;
import dev.flinkdelta.source.internal.split.SplitRows;
import java.io.IOException;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.flink.table.data.RowData;

/** A planner and a reader on the test's own thread. */
final class Scan {
  private final ScanSpec spec;
  private final ScanPosition start;
  private final LogPlanner planner;

  private Scan(ScanSpec spec, ScanPosition start) {
    this.spec = spec;
    this.start = start;
    this.planner = new LogPlanner(spec, start);
  }

  /** Starts a continuous scan; the options are keys and values in turn. */
  static Scan stream(ModelTable table, String... options) {
    Map<String, String> given = new HashMap<>();
    for (int i = 0; i < options.length; i += 2) {
      given.put(options[i], options[i + 1]);
    }
    ReadOptions read = ReadOptions.ofBuilder(table.ref(), given, true, ZoneOffset.UTC);
    ScanSpec spec = LogAccess.open(table.ref(), read).select(List.of());
    return new Scan(spec, ScanRanges.start(spec));
  }

  Scan selecting(String column) {
    return new Scan(spec.select(List.of(column)), start);
  }

  Scan limitedTo(long rows) {
    return new Scan(spec.with(spec.query().withLimit(rows)), start);
  }

  Scan resumedAt(Cursor cursor) {
    return new Scan(spec, start.at(cursor));
  }

  Scan restartedWithoutState() {
    return new Scan(spec, ScanRanges.start(spec));
  }

  /** Returns that many more splits, or as many as there are now. */
  List<FileSplit> next(int count) throws IOException {
    List<FileSplit> splits = new ArrayList<>();
    SplitPlanner.Page page;
    do {
      page = planner.next(Math.min(7, count - splits.size()));
      splits.addAll(page.splits());
    } while (page.status() == SplitPlanner.Status.MORE && splits.size() < count);
    return splits;
  }

  List<String> rows() throws IOException {
    List<String> rows = new ArrayList<>();
    for (FileSplit split : next(Integer.MAX_VALUE)) {
      try (SplitRows open = new TableSplitOpener(spec, new ReadCounters()).open(split)) {
        for (SplitRows.Batch batch = open.next(); batch != null; batch = open.next()) {
          for (int i = 0; i < batch.size(); i++) {
            RowData row = batch.row(i);
            rows.add(row.getRowKind().shortString() + ModelTable.values(row, spec.rowType()));
          }
        }
      }
    }
    return rows;
  }

  /** Returns the first column of the new rows, sorted, such as {@code 1 2 3}. */
  String ids() throws IOException {
    return rows().stream()
        .map(row -> row.replaceAll("\\+I\\[(\\d+).*", "$1"))
        .sorted()
        .collect(Collectors.joining(" "));
  }
}
