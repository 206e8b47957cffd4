package dev.flinkdelta.core.internal.action;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A file of change rows: the log's {@code cdc} action. */
public record ChangeFile(String path, Map<String, @Nullable String> partitionValues, long size)
    implements FileAction {
  public static final String FOLDER = "_change_data";
  public static final String CHANGE_TYPE = "_change_type";
  public static final String COMMIT_VERSION = "_commit_version";
  public static final String COMMIT_TIMESTAMP = "_commit_timestamp";

  @Override
  public boolean dataChange() {
    return false;
  }

  @Override
  public @Nullable DeletionVector deletionVector() {
    return null;
  }
}
