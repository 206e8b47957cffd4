package dev.flinkdelta.core.internal.log;

import dev.flinkdelta.core.internal.storage.FileInfo;
import java.util.Collections;
import java.util.NavigableMap;

/**
 * The commits that a catalog has ratified. They take precedence over the files in the log's folder.
 *
 * @param tip the newest version; files of later ones are ignored
 * @param unpublished the staged files of the versions that may not be in the log's folder yet
 */
public record RatifiedCommits(long tip, NavigableMap<Long, FileInfo> unpublished) {
  /** For a table that no catalog manages, whose folder alone says which commits exist. */
  static final RatifiedCommits FOLDER_ALONE =
      new RatifiedCommits(Long.MAX_VALUE, Collections.emptyNavigableMap());
}
