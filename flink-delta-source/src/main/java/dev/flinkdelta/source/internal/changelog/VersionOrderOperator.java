package dev.flinkdelta.source.internal.changelog;

import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.source.internal.consumer.ReleasedVersions;
import dev.flinkdelta.source.internal.spec.EventTime;
import dev.flinkdelta.source.internal.time.VersionWatermarks;
import dev.flinkdelta.source.internal.time.WatermarkTracker;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeutils.base.LongSerializer;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.InternalTimer;
import org.apache.flink.streaming.api.operators.InternalTimerService;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.Triggerable;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * Turns the inserts and deletes that parallel readers send in any order into a changelog.
 *
 * <p>A version's rows wait in keyed state until every reader has finished that version, so each
 * key's changes leave in version order, retractions first. A row that a version both removes and
 * adds, as a rewritten file does with the rows it keeps, cancels out while it waits.
 */
public final class VersionOrderOperator extends AbstractStreamOperator<RowData>
    implements OneInputStreamOperator<RowData, RowData>, Triggerable<Integer, Long> {
  private static final long serialVersionUID = 1L;

  /** A row, and how many times one version adds it or removes it. */
  private record Copies(RowData row, long count) {}

  private record KeyChange(List<Copies> removed, List<Copies> added) {}

  private final RowType rowType;
  private final KeyProjection key;
  private final @Nullable EventTime eventTime;
  private final TableRef table;

  /** The scan whose consumer is told which versions have left, or null if it has no consumer. */
  private final @Nullable String consumerOwner;

  private transient RowDataSerializer serializer;
  private transient MapStateDescriptor<RowData, Long> counts;
  private transient InternalTimerService<Long> timers;
  private transient StreamRecord<RowData> record;
  private transient @Nullable WatermarkTracker tracker;
  private transient @Nullable VersionWatermarks recorded;
  private transient PacedRelease release;
  private transient boolean idle;

  public VersionOrderOperator(
      RowType rowType,
      KeyProjection key,
      @Nullable EventTime eventTime,
      TableRef table,
      @Nullable String consumerOwner) {
    this.rowType = rowType;
    this.key = key;
    this.eventTime = eventTime;
    this.table = table;
    this.consumerOwner = consumerOwner;
  }

  @Override
  public void open() throws Exception {
    super.open();
    serializer = new RowDataSerializer(rowType);
    counts = new MapStateDescriptor<>("changes", serializer, LongSerializer.INSTANCE);
    timers = getInternalTimerService("versions", LongSerializer.INSTANCE, this);
    record = new StreamRecord<>(null);
    tracker = eventTime == null ? null : new WatermarkTracker(eventTime, getMetricGroup());
    recorded = eventTime != null && eventTime.fromTable() ? new VersionWatermarks(table) : null;
    release =
        new PacedRelease(
            getTimeServiceManager().orElseThrow(),
            getProcessingTimeService(),
            getContainingTask().getCanEmitBatchOfRecords()::check,
            this::afterVersions);
  }

  @Override
  public void processElement(StreamRecord<RowData> element) throws Exception {
    long step = element.getTimestamp();
    if (VersionSteps.needNotWait(step, release.released())) {
      emit(element.getValue());
      return;
    }
    BinaryRowData row = serializer.toBinaryRow(element.getValue()).copy();
    long change = row.getRowKind() == RowKind.DELETE ? -1 : 1;
    row.setRowKind(RowKind.INSERT);
    MapState<RowData, Long> waiting = waiting(step);
    Long before = waiting.get(row);
    long count = before == null ? change : before + change;
    if (count == 0) {
      waiting.remove(row);
    } else {
      waiting.put(row, count);
    }
    timers.registerEventTimeTimer(step, step);
    release.rowCameIn();
  }

  @Override
  public void onEventTime(InternalTimer<Integer, Long> timer) throws Exception {
    MapState<RowData, Long> waiting = waiting(timer.getNamespace());
    Map<BinaryRowData, KeyChange> changes = new LinkedHashMap<>();
    for (Map.Entry<RowData, Long> entry : waiting.entries()) {
      // A checkpoint in progress may still be reading the row that the state holds.
      RowData row = serializer.copy(entry.getKey());
      KeyChange change =
          changes.computeIfAbsent(
              key.of(row).copy(), unused -> new KeyChange(new ArrayList<>(), new ArrayList<>()));
      long count = entry.getValue();
      (count < 0 ? change.removed() : change.added()).add(new Copies(row, Math.abs(count)));
    }
    waiting.clear();
    release.keysWentOut(changes.size());
    for (KeyChange change : changes.values()) {
      boolean update = isOneRow(change.removed()) && isOneRow(change.added());
      emit(change.removed(), update ? RowKind.UPDATE_BEFORE : RowKind.DELETE);
      emit(change.added(), update ? RowKind.UPDATE_AFTER : RowKind.INSERT);
    }
  }

  @Override
  public void onProcessingTime(InternalTimer<Integer, Long> timer) {}

  @Override
  public void processWatermark(Watermark steps) throws Exception {
    release.finish(steps.getTimestamp());
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpointId) throws IOException {
    reportReleased(checkpointId);
  }

  @Override
  public void finish() throws IOException {
    reportReleased(ReleasedVersions.END);
  }

  @Override
  public void close() throws Exception {
    IOUtils.closeQuietly(recorded);
    super.close();
  }

  private void reportReleased(long checkpointId) throws IOException {
    if (consumerOwner != null) {
      long version = VersionSteps.lastVersion(release.released());
      ReleasedVersions.report(getRuntimeContext(), consumerOwner, checkpointId, version);
    }
  }

  /**
   * Only event time goes downstream, and only between versions, because the rows of one version or
   * snapshot come in no order.
   */
  private void afterVersions(long steps) {
    if (steps == Long.MAX_VALUE) {
      output.emitWatermark(Watermark.MAX_WATERMARK);
    } else if (tracker != null) {
      long watermark =
          recorded == null ? tracker.watermark() : recorded.at(VersionSteps.lastVersion(steps));
      setIdle(tracker.isIdle());
      if (!idle && watermark > Long.MIN_VALUE) {
        output.emitWatermark(new Watermark(watermark));
      }
    }
  }

  private MapState<RowData, Long> waiting(long step) throws Exception {
    return getPartitionedState(step, LongSerializer.INSTANCE, counts);
  }

  private static boolean isOneRow(List<Copies> rows) {
    return rows.size() == 1 && rows.get(0).count() == 1;
  }

  private void emit(List<Copies> rows, RowKind kind) {
    for (Copies copies : rows) {
      for (long i = 0; i < copies.count(); i++) {
        copies.row().setRowKind(kind);
        emit(copies.row());
      }
    }
  }

  private void setIdle(boolean next) {
    if (idle != next) {
      idle = next;
      output.emitWatermarkStatus(idle ? WatermarkStatus.IDLE : WatermarkStatus.ACTIVE);
    }
  }

  private void emit(RowData row) {
    setIdle(false);
    output.collect(tracker == null ? record.replace(row) : record.replace(row, tracker.see(row)));
  }
}
