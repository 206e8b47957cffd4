package dev.flinkdelta.core.internal.log;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Sidecar;
import dev.flinkdelta.core.internal.storage.FileInfo;
import dev.flinkdelta.core.internal.storage.Location;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Finds the sidecars that no checkpoint needs, from the oldest part of the log alone.
 *
 * <p>A checkpoint names new sidecars, and those of the newest checkpoint before it. So an old
 * sidecar that a later checkpoint names is named by one of the listed checkpoints too.
 */
final class UnusedSidecars {
  private UnusedSidecars() {}

  /**
   * Picks sidecars to delete.
   *
   * @param checkpoints the files of all listed checkpoints
   * @param kept the version from which on they stay
   * @param before a time by which every checkpoint that was begun is listed
   */
  static List<FileInfo> among(
      DeltaLog log, List<FileInfo> sidecars, List<LogFile> checkpoints, long kept, long before) {
    Map<Location, FileInfo> unused = new LinkedHashMap<>();
    sidecars.stream()
        .filter(file -> file.modificationTime() < before)
        .forEach(file -> unused.put(file.location(), file));
    try (LogReads reads = new LogReads(log.table(), LogFile.infos(checkpoints), false)) {
      for (int i = 0; i < checkpoints.size() && !unused.isEmpty(); i++) {
        boolean stays = checkpoints.get(i).version() >= kept;
        List<Sidecar> named;
        try {
          named = CheckpointReader.sidecars(log.table(), reads.next());
        } catch (DeltaException e) {
          if (stays) {
            throw e;
          }
          // It may name any sidecar. This clean-up deletes it, so the next is not held up.
          return List.of();
        }
        for (Sidecar sidecar : named) {
          // A writer may be reusing ours right now, so they go one clean-up after their checkpoint.
          if (stays || sidecar.tags().containsKey(SidecarWriter.LAYOUT_TAG)) {
            unused.remove(CheckpointReader.locate(log, sidecar).location());
          }
        }
      }
    }
    return List.copyOf(unused.values());
  }
}
