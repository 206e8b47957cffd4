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
    @Nullable LogFile checksum) {}
