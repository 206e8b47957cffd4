package dev.flinkdelta.core.internal.storage;

import java.util.UUID;

/** Names the hidden files that become visible, whole, by a link or a rename. */
public final class StagedFiles {
  private StagedFiles() {}

  static Location nameFor(Location file) {
    return file.parent().child("." + file.name() + "." + UUID.randomUUID() + ".tmp");
  }

  /** Tells whether a name is such a file's, which a killed process can leave behind. */
  public static boolean isStaged(String name) {
    return name.startsWith(".") && name.endsWith(".tmp");
  }

  /** Returns the name that a staged file was to get, and any other name as it is. */
  public static String finalName(String name) {
    return name.replaceFirst("^\\.(.+)\\.[^.]+\\.tmp$", "$1");
  }
}
