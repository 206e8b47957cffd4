package dev.flinkdelta.sharing.internal.server.api;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.DeletionVector;
import dev.flinkdelta.core.internal.action.FileAction;
import dev.flinkdelta.core.internal.action.RemoveFile;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.sharing.internal.server.files.UrlMaker;
import dev.flinkdelta.sharing.internal.server.http.Exchange;
import dev.flinkdelta.sharing.internal.server.table.ServedFile;

/** Writes the lines for files. An answer may have millions, so they are joined from ready bytes. */
final class FileLines {
  private static final byte[] ID = ascii("\",\"id\":\"");
  private static final byte[] PARTITION_VALUES = ascii("\",\"partitionValues\":");
  private static final byte[] SIZE = ascii(",\"size\":");
  private static final byte[] STATS = ascii(",\"stats\":");
  private static final byte[] QUOTE = ascii("\"");
  private static final byte[] DELTA_START = ascii("{\"file\":{\"id\":\"");
  private static final byte[] DELTA_END = ascii("}}}}\n");
  private static final byte[] PARQUET_END = ascii("}}\n");

  /** The kind of action that a line describes. */
  @SuppressWarnings("ImmutableEnumChecker") // The bytes never change.
  enum Kind {
    LIVE("file", "add", ",\"dataChange\":true,\"modificationTime\":"),
    ADD("add", "add", ",\"dataChange\":true,\"modificationTime\":"),
    REMOVE(
        "remove",
        "remove",
        ",\"dataChange\":true,\"extendedFileMetadata\":true,\"deletionTimestamp\":"),
    CHANGES("cdf", "cdc", ",\"dataChange\":false");

    private final byte[] parquetStart;
    private final byte[] deltaAction;
    private final byte[] deltaFields;

    Kind(String parquet, String delta, String fields) {
      parquetStart = ascii("{\"" + parquet + "\":{\"url\":\"");
      deltaAction = ascii(",\"deltaSingleAction\":{\"" + delta + "\":{\"path\":\"");
      deltaFields = ascii(fields);
    }

    static Kind of(FileAction file) {
      if (file instanceof AddFile) {
        return ADD;
      }
      return file instanceof RemoveFile ? REMOVE : CHANGES;
    }
  }

  private final Exchange out;
  private final UrlMaker urls;
  private final boolean delta;
  private byte[] stamp;
  private long count;

  FileLines(Exchange out, UrlMaker urls, boolean delta) {
    this.out = out;
    this.urls = urls;
    this.delta = delta;
    this.stamp = ascii(",\"expirationTimestamp\":" + urls.expiry().toEpochMilli());
  }

  /** Sets the version and the timestamp for the files that are written next. */
  void at(long version, long timestamp) {
    stamp =
        ascii(
            ",\"expirationTimestamp\":"
                + expiry()
                + ",\"version\":"
                + version
                + ",\"timestamp\":"
                + timestamp);
  }

  long count() {
    return count;
  }

  long expiry() {
    return urls.expiry().toEpochMilli();
  }

  void write(Kind kind, ServedFile file) {
    byte[] url = urls.url(file.name);
    if (delta) {
      writeDelta(kind, file, url);
    } else if (file.vector != null) {
      throw new DeltaException(
          "A file has a deletion vector, though its table's protocol allows none.");
    } else {
      out.write(kind.parquetStart);
      out.write(url);
      out.write(ID);
      out.write(file.id);
      writeDetails(file);
      out.write(stamp);
      out.write(PARQUET_END);
    }
    count++;
  }

  private void writeDelta(Kind kind, ServedFile file, byte[] url) {
    DeletionVector vector = file.vector;
    byte[] descriptor = vector == null ? null : describe(vector);
    out.write(DELTA_START);
    out.write(file.id);
    out.write(QUOTE);
    out.write(stamp);
    if (vector != null && vector.storageType().equals("p")) {
      out.write(
          ascii(",\"deletionVectorFileId\":\"" + ServedFile.idOf(vector.pathOrInlineDv()) + '"'));
    }
    out.write(kind.deltaAction);
    out.write(url);
    writeDetails(file);
    out.write(kind.deltaFields);
    if (kind != Kind.CHANGES) {
      out.write(ascii(Long.toString(file.time)));
    }
    if (descriptor != null) {
      out.write(descriptor);
    }
    out.write(DELTA_END);
  }

  /** Writes a file's remaining fields, after closing the JSON string that the caller left open. */
  private void writeDetails(ServedFile file) {
    out.write(PARTITION_VALUES);
    out.write(file.partitionValues);
    out.write(SIZE);
    out.write(ascii(Long.toString(file.size)));
    if (file.stats.length > 0) {
      out.write(STATS);
      out.write(file.stats);
    }
  }

  private byte[] describe(DeletionVector vector) {
    String content = vector.pathOrInlineDv();
    ObjectNode descriptor =
        Json.object()
            .put("storageType", vector.storageType())
            .put(
                "pathOrInlineDv",
                vector.storageType().equals("p")
                    ? new String(urls.url(content.getBytes(UTF_8)), US_ASCII)
                    : content)
            .put("offset", vector.offset())
            .put("sizeInBytes", vector.sizeInBytes())
            .put("cardinality", vector.cardinality());
    return (",\"deletionVector\":" + Json.write(descriptor.removeNulls())).getBytes(UTF_8);
  }

  private static byte[] ascii(String text) {
    return text.getBytes(US_ASCII);
  }
}
