package dev.flinkdelta.core.internal.log;

import dev.flinkdelta.core.internal.storage.FileInfo;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The files whose replay gives one version.
 *
 * @param checkpoint its parts; empty when the replay starts at version 0
 * @param deltas the commits and compacted files after it, oldest first
 * @param tip the file of the version itself
 */
record LogSegment(
    long version,
    List<LogFile> checkpoint,
    List<LogFile> deltas,
    FileInfo tip,
    @Nullable LogFile checksum) {

  /** Returns the version of the checkpoint, or -1. */
  long checkpointVersion() {
    return checkpoint.isEmpty() ? -1 : checkpoint.get(0).version();
  }

  /** Returns the same commits on top of other files, such as some of the checkpoint's sidecars. */
  LogSegment over(List<FileInfo> parts) {
    long base = checkpointVersion();
    return new LogSegment(
        version,
        parts.stream()
            .map(part -> new LogFile(part, LogFile.Kind.CHECKPOINT, base, base, parts.size()))
            .toList(),
        deltas,
        tip,
        null);
  }
}
