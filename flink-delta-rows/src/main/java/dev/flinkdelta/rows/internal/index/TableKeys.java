package dev.flinkdelta.rows.internal.index;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.storage.OpenAhead;
import dev.flinkdelta.format.internal.read.DataFileReader;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import dev.flinkdelta.rows.internal.files.FileRows;
import dev.flinkdelta.rows.internal.files.LiveFile;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.function.LongConsumer;
import java.util.function.LongPredicate;
import org.apache.flink.table.types.logical.RowType;
import org.roaringbitmap.RoaringBitmap;

/** The keys that a table's files hold. */
public final class TableKeys {
  private final TableRef table;
  private final Metadata metadata;
  private final RowType columns;
  private final KeyEncoder encoder;
  private final FileRows rows;

  /** Takes a key, which is reused, and its position in the file. */
  @FunctionalInterface
  public interface Visitor {
    void visit(RowKey key, int position) throws IOException;
  }

  public TableKeys(TableRef table, Metadata metadata, UpsertKey key, ZoneId zone) {
    this.table = table;
    this.metadata = metadata;
    RowType all = FlinkTypes.toFlink(metadata.schema());
    this.columns =
        new RowType(
            key.encoder(table, all).columns().stream()
                .map(column -> all.getFields().get(column.index()))
                .distinct()
                .toList());
    this.encoder = key.in(metadata).encoder(table, columns);
    this.rows = new FileRows(table, metadata, columns).in(zone);
  }

  /** Fails unless the table's properties allow upserts. */
  public static void checkUpsertable(TableRef table, Metadata metadata) {
    String problem;
    if (TableProperties.APPEND_ONLY.get(metadata)) {
      problem = "it is append-only. Set 'delta.appendOnly' = 'false', or drop the primary key";
    } else if (!TableProperties.DELETION_VECTORS.get(metadata)) {
      problem =
          "upserts need deletion vectors. Set the table property 'delta.enableDeletionVectors' ="
              + " 'true', if all its readers support them";
    } else {
      return;
    }
    throw new DeltaException("Cannot upsert into " + table + ": " + problem + ".");
  }

  /** Returns the type of the rows that {@link #encoder} takes. */
  public RowType columns() {
    return columns;
  }

  public KeyEncoder encoder() {
    return encoder;
  }

  /** Fails unless a job's encoder gives the bytes that the table's files do. */
  public void checkSameAs(KeyEncoder job) {
    List<KeyEncoder.Column> ours = encoder.columns();
    for (int i = 0; i < ours.size(); i++) {
      KeyEncoder.Column theirs = job.columns().get(i);
      if (!String.valueOf(ours.get(i).form()).equals(theirs.form())) {
        throw new DeltaException(
            ("Cannot upsert into %s: column `%s` is %s in the job but %s in the table, and upserts"
                    + " compare its values. Declare it with the table's type.")
                .formatted(
                    table,
                    theirs.name(),
                    theirs.type().asSummaryString(),
                    ours.get(i).type().asSummaryString()));
      }
    }
  }

  /** Returns a short name for the way keys become bytes, which survives a column's renaming. */
  public String fingerprint() {
    return fingerprint(encoder.keyColumns());
  }

  /** Returns the same for keys with their ordering values. */
  public String orderedFingerprint() {
    return fingerprint(encoder.columns());
  }

  private String fingerprint(List<KeyEncoder.Column> encoded) {
    StringBuilder text = new StringBuilder();
    for (KeyEncoder.Column column : encoded) {
      String stored = metadata.schema().find(column.name()).orElseThrow().physicalName();
      text.append(stored).append('\0').append(column.form()).append('\0');
    }
    return digest(text.toString());
  }

  public static String digest(String text) {
    UUID digest = UUID.nameUUIDFromBytes(text.getBytes(StandardCharsets.UTF_8));
    return Long.toHexString(digest.getLeastSignificantBits());
  }

  /** Opens files for {@link #scan}, without their deleted rows. */
  public OpenAhead<DataFileReader> open(List<LiveFile> files) {
    return rows.openLiveRows(files);
  }

  public DataFileReader open(AddFile file, RoaringBitmap deleted) throws IOException {
    return rows.openAllBut(file, deleted);
  }

  /**
   * Visits an open file's keys, and closes it. Rows with a NULL key, which others may have written,
   * match nothing.
   *
   * @param wanted chooses keys by their hash
   * @param readAhead is given each hash a few keys before the visitor
   */
  public void scan(
      DataFileReader file, LongPredicate wanted, LongConsumer readAhead, Visitor visitor)
      throws IOException {
    Ahead ahead = new Ahead(readAhead, visitor);
    FileRows.visit(
        file,
        (row, position) -> {
          RowKey key = ahead.next();
          if (encoder.encode(row, key) && wanted.test(key.hash)) {
            ahead.keep(position);
          }
        });
    ahead.visit();
  }

  public void scan(AddFile file, RoaringBitmap deleted, KeyIndex index, Visitor visitor)
      throws IOException {
    scan(open(file, deleted), hash -> true, index::touch, visitor);
  }

  /** Keys that were read but not yet visited. */
  private static final class Ahead {
    private final RowKey[] keys = new RowKey[KeyIndex.READ_AHEAD];
    private final int[] positions = new int[keys.length];
    private final LongConsumer readAhead;
    private final Visitor visitor;
    private int size;

    Ahead(LongConsumer readAhead, Visitor visitor) {
      this.readAhead = readAhead;
      this.visitor = visitor;
      Arrays.setAll(keys, i -> new RowKey());
    }

    RowKey next() {
      return keys[size];
    }

    void keep(int position) throws IOException {
      positions[size++] = position;
      if (size == keys.length) {
        visit();
      }
    }

    void visit() throws IOException {
      for (int i = 0; i < size; i++) {
        readAhead.accept(keys[i].hash);
      }
      for (int i = 0; i < size; i++) {
        visitor.visit(keys[i], positions[i]);
      }
      size = 0;
    }
  }
}
