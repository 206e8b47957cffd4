package dev.flinkdelta.table.internal.change;

import static java.util.Objects.requireNonNull;

import dev.flinkdelta.core.internal.action.Action;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.rows.internal.compact.RewriteReader;
import dev.flinkdelta.rows.internal.files.LiveFile;
import dev.flinkdelta.rows.internal.files.VectorUpdates;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Applies one task's changes, which come a file at a time and in the order of their positions.
 *
 * <p>A change carries only the values that it sets. The rest comes from the old row in the file, so
 * columns and digits that the query's declaration of the table leaves out are kept.
 */
final class ChangeWriter implements Closeable {
  private static final int MAX_PENDING_BYTES = 8 << 20;

  private final ChangePlan plan;
  private final ChangeLayout layout;
  private final List<NewRows> newRows;
  private final RewriteReader oldRows;
  private final RowDataSerializer serializer;
  private final OutputFiles output;
  private final VectorUpdates vectors;
  private final List<Action> actions = new ArrayList<>();
  private final long[] rowsByEffect;
  private long copied;

  private @Nullable AddFile file;
  private @Nullable StringData path;
  private RoaringBitmap changed = new RoaringBitmap();
  private int lastPosition;
  // Changes that wait for their old rows.
  private final Queue<RowData> pending = new ArrayDeque<>();
  private RoaringBitmap pendingPositions = new RoaringBitmap();
  private long pendingBytes;

  ChangeWriter(ChangePlan plan) {
    this.plan = plan;
    this.layout = plan.layout();
    this.newRows = NewRows.forEffects(plan);
    this.oldRows = new RewriteReader(plan.table(), plan.metadata(), plan.zone());
    this.serializer = new RowDataSerializer(layout.type());
    this.output = new OutputFiles(plan);
    this.vectors = new VectorUpdates(plan.table());
    this.rowsByEffect = new long[layout.effects().size()];
  }

  void startFile(AddFile next) throws IOException {
    finishFile();
    file = next;
    path = StringData.fromString(next.path());
    lastPosition = -1;
  }

  void apply(RowData change) throws IOException {
    int index = layout.effectOf(change);
    if (index == ChangeLayout.UNFORESEEN_KEY) {
      // This is thrown here and not in the query. In a task that also runs a source, Flink may
      // report another failure first, and the statement would not know to run again.
      throw new UnforeseenKeyException();
    }
    ClauseEffect effect = layout.effects().get(index);
    if (effect.kind() == ClauseEffect.Kind.INSERT) {
      output.insert(newRows.get(index).build(change, null));
      rowsByEffect[index]++;
      return;
    }
    int position = Math.toIntExact(change.getLong(layout.positionField()));
    if (!change.getString(layout.fileField()).equals(path) || position < lastPosition) {
      throw plan.refuse(
          "its rows did not arrive sorted by file. Run it again, with 'execution.sorted-inputs.enabled' left on.");
    } else if (position == lastPosition) {
      checkMayRepeat(position);
      return;
    }
    lastPosition = position;
    changed.add(position);
    rowsByEffect[index]++;
    if (effect.kind() == ClauseEffect.Kind.UPDATE || output.recordsChanges()) {
      BinaryRowData kept = serializer.toBinaryRow(change).copy();
      pending.add(kept);
      pendingPositions.add(position);
      pendingBytes += kept.getSizeInBytes();
      if (pendingBytes > MAX_PENDING_BYTES) {
        joinOldRows();
      }
    }
  }

  WriteReport finish() throws IOException {
    finishFile();
    actions.addAll(output.finish());
    vectors.close();
    return new WriteReport(actions, Arrays.stream(rowsByEffect).boxed().toList(), copied);
  }

  private void checkMayRepeat(int position) {
    if (!layout.mayRepeat()) {
      throw plan.refuse(
          "several source rows would change one row of the table (position %d of %s). Keep one source row for each key, for example with ROW_NUMBER()."
              .formatted(position, path));
    }
  }

  private void joinOldRows() throws IOException {
    if (pending.isEmpty()) {
      return;
    }
    oldRows.only(
        requireNonNull(file),
        pendingPositions,
        (old, position) -> {
          RowData change = pending.remove();
          int index = layout.effectOf(change);
          if (layout.effects().get(index).kind() == ClauseEffect.Kind.DELETE) {
            output.delete(old);
          } else {
            output.update(old, newRows.get(index).build(change, old));
          }
        });
    if (!pending.isEmpty()) {
      throw plan.refuse("the file " + path + " lost rows while it ran. Check the file.");
    }
    pendingPositions = new RoaringBitmap();
    pendingBytes = 0;
  }

  private void finishFile() throws IOException {
    AddFile old = file;
    if (old == null || changed.isEmpty()) {
      return;
    }
    joinOldRows();
    LiveFile live = LiveFile.of(plan.table(), old);
    RoaringBitmap gone = RoaringBitmap.or(changed, live.deleted(plan.table()));
    if (plan.vectors() || gone.getLongCardinality() == live.rowCount(plan.table())) {
      actions.addAll(vectors.delete(live, gone));
    } else {
      actions.add(old.remove(System.currentTimeMillis(), true));
      oldRows.allBut(
          old,
          gone,
          (row, position) -> {
            output.copy(row);
            copied++;
          });
    }
    changed = new RoaringBitmap();
  }

  @Override
  public void close() throws IOException {
    try (vectors) {
      output.close();
    }
  }
}
