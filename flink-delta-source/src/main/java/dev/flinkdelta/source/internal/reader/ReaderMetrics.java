package dev.flinkdelta.source.internal.reader;

import dev.flinkdelta.format.internal.read.ReadCounters;
import dev.flinkdelta.source.internal.split.FileSplit;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.groups.SourceReaderMetricGroup;

/** A reader's metrics. Flink's counters may only be changed on the task's thread. */
final class ReaderMetrics {
  private final ReadCounters read;
  private final Counter records;
  private final Counter bytes;
  private final AtomicLong pendingBytes = new AtomicLong();
  private volatile long lagMillis = -1;
  private long countedBytes;

  ReaderMetrics(SourceReaderMetricGroup group, ReadCounters read) {
    this.read = read;
    this.records = group.getIOMetricGroup().getNumRecordsInCounter();
    this.bytes = group.getIOMetricGroup().getNumBytesInCounter();
    group.setPendingBytesGauge(pendingBytes::get);
    group.gauge("currentFetchEventTimeLag", () -> lagMillis);
    group.gauge("rowGroupsRead", read::rowGroupsRead);
    group.gauge("rowGroupsSkipped", read::rowGroupsSkipped);
    group.gauge("pagesSkipped", read::pagesSkipped);
    group.gauge("rowsSkipped", read::rowsSkipped);
  }

  void assigned(FileSplit split) {
    pendingBytes.addAndGet(split.length());
  }

  void finished(FileSplit split) {
    pendingBytes.addAndGet(-split.length());
    lagMillis = System.currentTimeMillis() - split.origin().timestamp();
  }

  void emitted(int rows) {
    records.inc(rows);
  }

  void countBytes() {
    long total = read.bytesRead();
    bytes.inc(total - countedBytes);
    countedBytes = total;
  }
}
