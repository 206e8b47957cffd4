package dev.flinkdelta.core.internal.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.flinkdelta.core.internal.action.Action;
import dev.flinkdelta.core.internal.action.ActionJson;
import dev.flinkdelta.core.internal.action.CommitInfo;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.storage.CloseableIterator;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.storage.ReadableFile;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Streams the actions of a commit, a compacted file or a JSON checkpoint. */
final class JsonLogReader {
  private static final int CHUNK = 4 << 20;
  private static final List<byte[]> FILE_LINES =
      Stream.of("{\"add\":", "{\"remove\":", "{\"cdc\":")
          .map(text -> text.getBytes(UTF_8))
          .toList();

  private final ReadableFile file;
  private final boolean withFiles;
  private byte[] buffer = new byte[0];
  private int position;
  private long consumed;
  private long lines;
  private long promisedLines = 1;

  private JsonLogReader(ReadableFile file, boolean withFiles) {
    this.file = file;
    this.withFiles = withFiles;
  }

  /** Takes over a file; without {@code withFiles}, file actions are mostly skipped unparsed. */
  static CloseableIterator<Action> open(TableRef table, ReadableFile file, boolean withFiles) {
    Location location = file.location();
    JsonLogReader reader = new JsonLogReader(file, withFiles);
    return CloseableIterator.pulling(
        () -> LogIo.pull(table, location, reader::next), () -> LogIo.close(file));
  }

  private @Nullable Action next() throws IOException {
    for (int end = endOfLine(); end >= 0; end = endOfLine()) {
      int start = position;
      position = Math.min(end + 1, buffer.length);
      while (end > start && (buffer[end - 1] & 0xFF) <= ' ' && buffer[end - 1] != 0) {
        end--;
      }
      if (end == start) {
        continue;
      }
      lines++;
      // The last line is always parsed, to notice a file that was cut short.
      if (!withFiles
          && isFileLine(start, end)
          && (position < buffer.length || consumed < file.size())) {
        continue;
      }
      Action action = parse(start, end);
      if (action instanceof CommitInfo info) {
        promisedLines = info.json().path("tags").path(CommitInfo.ACTION_COUNT_TAG).asLong(1);
      }
      if (action != null) {
        return action;
      }
    }
    if (lines < promisedLines) {
      throw new IOException("it is cut short after " + lines + " lines");
    }
    return null;
  }

  private @Nullable Action parse(int start, int end) throws IOException {
    try {
      return ActionJson.fromNode(Json.MAPPER.readTree(buffer, start, end - start));
    } catch (JsonProcessingException e) {
      throw new IOException("line " + lines + " is cut short or is not JSON", e);
    }
  }

  private boolean isFileLine(int start, int end) {
    for (byte[] prefix : FILE_LINES) {
      if (Arrays.equals(
          buffer, start, Math.min(end, start + prefix.length), prefix, 0, prefix.length)) {
        return true;
      }
    }
    return false;
  }

  /** Returns the index after the next line's last byte, or -1 at the end of the file. */
  private int endOfLine() throws IOException {
    while (true) {
      for (int i = position; i < buffer.length; i++) {
        if (buffer[i] == '\n') {
          return i;
        }
      }
      if (consumed == file.size()) {
        return position < buffer.length ? buffer.length : -1;
      }
      int kept = buffer.length - position;
      int more = (int) Math.min(CHUNK, file.size() - consumed);
      buffer = Arrays.copyOfRange(buffer, position, buffer.length + more);
      file.readFully(consumed, buffer, kept, more);
      consumed += more;
      position = 0;
    }
  }
}
