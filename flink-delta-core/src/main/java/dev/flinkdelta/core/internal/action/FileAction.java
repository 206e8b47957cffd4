package dev.flinkdelta.core.internal.action;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An action that names a data or change file. */
public sealed interface FileAction extends Action permits AddFile, RemoveFile, ChangeFile {
  /** Returns the URI-escaped path; {@code Location.resolve} makes a location of it. */
  String path();

  /** Returns the values by physical column name. A null value is SQL NULL. */
  Map<String, @Nullable String> partitionValues();

  /** Returns the size in bytes, or -1 for an old remove action that has none. */
  long size();

  boolean dataChange();

  @Nullable DeletionVector deletionVector();
}
