package dev.flinkdelta.core.internal.vacuum;

import dev.flinkdelta.core.internal.storage.FileInfo;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;

/** Counts what a VACUUM, or one task of it, found and deleted. */
public final class VacuumReport implements Serializable {
  private static final long serialVersionUID = 1L;

  /** The most files that a dry run names. */
  public static final int MAX_LISTED = 1000;

  private final TreeSet<FileInfo> listed = new TreeSet<>(new ByPath());
  private long filesBefore;
  private long bytesBefore;
  private long filesDeleted;
  private long bytesDeleted;

  /** Counts a file, and deletes it if the plan allows and this is not a dry run. */
  public void sweep(VacuumPlan plan, FileInfo file, FileReference reference, boolean dryRun)
      throws IOException {
    boolean gone = plan.isGarbage(file, reference) && (dryRun || plan.folder().delete(file));
    if (file.directory()) {
      return;
    }
    filesBefore++;
    bytesBefore += file.size();
    if (gone) {
      filesDeleted++;
      bytesDeleted += file.size();
      if (dryRun) {
        list(file);
      }
    }
  }

  public void add(VacuumReport part) {
    filesBefore += part.filesBefore;
    bytesBefore += part.bytesBefore;
    filesDeleted += part.filesDeleted;
    bytesDeleted += part.bytesDeleted;
    part.listed.forEach(this::list);
  }

  public long filesDeleted() {
    return filesDeleted;
  }

  public long bytesDeleted() {
    return bytesDeleted;
  }

  /** Returns the first files, by path, that a dry run would delete. */
  public List<FileInfo> listed() {
    return new ArrayList<>(listed);
  }

  /** Returns the counts under their names in the history. */
  public Map<String, Long> metrics() {
    return Map.of(
        "numDeletedFiles", filesDeleted,
        "numDeletedBytes", bytesDeleted,
        "numFilesBefore", filesBefore,
        "numBytesBefore", bytesBefore,
        "numFilesAfter", filesBefore - filesDeleted,
        "numBytesAfter", bytesBefore - bytesDeleted);
  }

  private void list(FileInfo file) {
    listed.add(file);
    if (listed.size() > MAX_LISTED) {
      listed.pollLast();
    }
  }

  private record ByPath() implements Comparator<FileInfo>, Serializable {
    @Override
    public int compare(FileInfo left, FileInfo right) {
      return left.location().path().compareTo(right.location().path());
    }
  }
}
