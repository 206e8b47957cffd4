package dev.flinkdelta.rows.internal.files;

import dev.flinkdelta.core.internal.action.AddFile;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A range of key groups. As a file's tag it promises that the file holds no other keys, so that an
 * upsert writer need not read what the other writers wrote. A file without one may hold any key.
 *
 * @param scheme names the key's columns, their encoding and the number of groups
 * @param last inclusive
 */
public record KeyRange(String scheme, int first, int last) {
  private static final String TAG = "flinkdelta.keyRange";
  private static final Pattern FORMAT = Pattern.compile("([^:]+):(\\d{1,9})-(\\d{1,9})");

  public static @Nullable KeyRange of(AddFile file) {
    String tag = file.tags().get(TAG);
    Matcher parts = tag == null ? null : FORMAT.matcher(tag);
    return parts != null && parts.matches()
        ? new KeyRange(
            parts.group(1), Integer.parseInt(parts.group(2)), Integer.parseInt(parts.group(3)))
        : null;
  }

  /** Tags a new file. */
  public AddFile tag(AddFile file) {
    return file.withMoreTags(Map.of(TAG, scheme + ":" + first + "-" + last));
  }

  public boolean contains(int group) {
    return first <= group && group <= last;
  }

  /** Whether a key might be in both ranges. Null stands for all keys. */
  public boolean mayOverlap(@Nullable KeyRange other) {
    return other == null
        || !scheme.equals(other.scheme)
        || (first <= other.last && other.first <= last);
  }
}
