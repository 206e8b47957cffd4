package dev.flinkdelta.rows.internal.commit;

import dev.flinkdelta.core.internal.action.Action;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.FileAction;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.rows.internal.files.LiveFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.roaringbitmap.RoaringBitmap;

/** What one commit attempt does to the table so far: the files it adds and the rows it deletes. */
public final class RowDelta {
  /** Writes files that a commit needs, such as change data files. */
  @FunctionalInterface
  public interface FileWriter {
    List<? extends FileAction> write() throws IOException;
  }

  private final TableRef table;
  private final Map<Object, List<? extends FileAction>> written;
  private final Set<LiveFile> added = new LinkedHashSet<>();
  private final Map<LiveFile, RoaringBitmap> deleted = new LinkedHashMap<>();
  private final List<Action> included = new ArrayList<>();

  /**
   * Starts an empty delta.
   *
   * @param written the files that earlier attempts wrote, keyed by the input that they were made
   *     from. Files that this attempt writes are added to it.
   */
  public RowDelta(TableRef table, Map<Object, List<? extends FileAction>> written) {
    this.table = table;
    this.written = written;
  }

  /** Adds a new file, even if all its rows are then deleted. */
  public void add(LiveFile file) {
    added.add(file);
  }

  /** Adds a file that was written for an attempt. It is deleted once an attempt does without it. */
  public void addWritten(LiveFile file) {
    written.put(file, List.of(file.add()));
    add(file);
  }

  /**
   * Adds the data files that the writer makes from an input. If the last attempt had an equal
   * input, its files are reused and the writer is not called.
   */
  public void add(Object input, FileWriter writer) throws IOException {
    writtenFor(input, writer).forEach(file -> add(LiveFile.of(table, (AddFile) file)));
  }

  /** Adds actions that need no more work. */
  public void include(Collection<? extends Action> actions) {
    included.addAll(actions);
  }

  /**
   * Includes the actions that the writer makes from an input, such as change files. If the last
   * attempt had an equal input, its files are reused and the writer is not called.
   */
  public void include(Object input, FileWriter writer) throws IOException {
    include(writtenFor(input, writer));
  }

  private List<? extends FileAction> writtenFor(Object input, FileWriter writer)
      throws IOException {
    List<? extends FileAction> files = written.get(input);
    if (files == null) {
      files = writer.write();
      written.put(input, files);
    }
    return files;
  }

  List<Action> included() {
    return included;
  }

  public Collection<LiveFile> added() {
    return added;
  }

  /** Deletes rows, and returns those that were live. */
  public RoaringBitmap delete(LiveFile file, RoaringBitmap positions) {
    RoaringBitmap fresh = RoaringBitmap.andNot(positions, file.deleted(table));
    fresh.andNot(deletedHere(file));
    if (!fresh.isEmpty()) {
      deleted.computeIfAbsent(file, absent -> new RoaringBitmap()).or(fresh);
    }
    return fresh;
  }

  /** Deletes one row of a new file. */
  public void withdraw(LiveFile file, int position) {
    deleted.computeIfAbsent(file, absent -> new RoaringBitmap()).add(position);
  }

  /**
   * Deletes rows of a new file. The bitmap is copied, so that those which {@link #withDeletions}
   * has returned do not change.
   */
  public void withdraw(LiveFile file, RoaringBitmap positions) {
    deleted.put(file, RoaringBitmap.or(deletedHere(file), positions));
  }

  public RoaringBitmap deletedHere(LiveFile file) {
    RoaringBitmap positions = deleted.get(file);
    return positions == null ? new RoaringBitmap() : positions;
  }

  /** Returns the file's whole deletion vector after this commit. */
  public RoaringBitmap deletedInAll(LiveFile file) {
    return RoaringBitmap.or(file.deleted(table), deletedHere(file));
  }

  /** Returns the rows that were in the table before this commit and are not afterwards. */
  public Map<LiveFile, RoaringBitmap> removed() {
    Map<LiveFile, RoaringBitmap> removed = new LinkedHashMap<>(deleted);
    added.forEach(removed::remove);
    return removed;
  }

  /** Returns new files, each with its rows that are deleted from the start. */
  public Map<LiveFile, RoaringBitmap> withDeletions(Collection<LiveFile> files) {
    Map<LiveFile, RoaringBitmap> result = new LinkedHashMap<>();
    files.forEach(file -> result.put(file, deletedHere(file)));
    return result;
  }
}
