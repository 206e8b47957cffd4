package dev.flinkdelta.rows.internal.cut;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Action;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.action.RemoveFile;
import dev.flinkdelta.core.internal.action.SetTransaction;
import dev.flinkdelta.core.internal.expr.Predicate;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.core.internal.types.Timestamps;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import dev.flinkdelta.format.internal.write.TableFileWriter;
import dev.flinkdelta.format.internal.write.WriteOptions;
import dev.flinkdelta.rows.internal.files.FileRows;
import dev.flinkdelta.rows.internal.files.LiveFile;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.RowType;

/**
 * The Delta table that holds a database's cuts, with one row for each table of each cut.
 *
 * <p>A cut is one commit, so it is whole or absent. That commit also counts up a {@code txn} entry,
 * which tells the newest cut without a file being read, and lets only one of two jobs take a
 * number.
 */
public final class CutTable {
  /** Its name in the database. */
  public static final String NAME = "_flink_cuts";

  private static final String COUNTER = "flink-delta-cuts";
  private static final String ID = "cut_id";
  private static final String TIME = "committed_at";
  private static final StructType SCHEMA =
      StructType.of(
          new StructField(ID, PrimitiveType.LONG, true),
          new StructField("table_name", PrimitiveType.STRING, true),
          new StructField("table_version", PrimitiveType.LONG, true),
          new StructField(TIME, PrimitiveType.TIMESTAMP, true),
          new StructField("checkpoint_id", PrimitiveType.LONG, true),
          new StructField("table_id", PrimitiveType.STRING, true),
          new StructField("table_path", PrimitiveType.STRING, true));
  private static final RowType ROWS = FlinkTypes.toFlink(SCHEMA);

  private CutTable() {}

  public static Metadata definition() {
    return Metadata.create(SCHEMA, List.of(), Map.of(TableProperties.AUTO_COMPACT.key(), "true"));
  }

  /** Returns the newest cut's id, or 0 if there is none. */
  public static long newestId(Snapshot cuts) {
    return cuts.transaction(COUNTER).map(SetTransaction::version).orElse(0L);
  }

  /** Returns a cut, which has no members if it has expired or never was. */
  public static Cut read(Snapshot cuts, long id) {
    Map<String, Cut.Member> members = new HashMap<>();
    FileRows rows = new FileRows(cuts.table(), cuts.metadata(), ROWS);
    try {
      for (AddFile file : cuts.files(new Predicate.In(ColumnPath.of(ID), List.of(id))).toList()) {
        rows.allBut(
            file,
            LiveFile.of(cuts.table(), file).deleted(cuts.table()),
            (row, position) -> {
              if (row.getLong(0) == id) {
                String name = row.getString(1).toString();
                members.put(
                    name,
                    new Cut.Member(
                        name,
                        row.getLong(2),
                        row.getString(5).toString(),
                        row.getString(6).toString()));
              }
            });
      }
    } catch (IOException e) {
      throw new DeltaException("Cannot read the cuts in " + cuts + ": " + e, e);
    }
    return new Cut(id, members);
  }

  /** Writes a cut's file, and returns the actions that make it the newest. */
  public static List<Action> write(Snapshot cuts, Cut cut, long checkpointId, Instant now) {
    TableRef table = cuts.table();
    try (TableFileWriter files =
        new TableFileWriter(
            table.storage(), table.root(), cuts.metadata(), ROWS, WriteOptions.DEFAULT)) {
      for (Cut.Member member : cut.members().values()) {
        files.write(
            GenericRowData.of(
                cut.id(),
                StringData.fromString(member.name()),
                member.version(),
                TimestampData.fromEpochMillis(now.toEpochMilli()),
                checkpointId,
                StringData.fromString(member.tableId()),
                StringData.fromString(member.path())));
      }
      List<Action> actions = new ArrayList<>(files.finish().addFiles(true));
      actions.add(new SetTransaction(COUNTER, cut.id(), now.toEpochMilli()));
      return actions;
    }
  }

  /** Returns the removals of the files whose cuts are all older than a time. */
  public static List<RemoveFile> expire(Snapshot cuts, Instant oldest) {
    Predicate recent =
        new Predicate.Compare(ColumnPath.of(TIME), Predicate.Op.GE, Timestamps.micros(oldest));
    Set<AddFile> kept = Set.copyOf(cuts.files(recent).toList());
    long now = System.currentTimeMillis();
    return cuts.files()
        .<RemoveFile>mapNonNull(file -> kept.contains(file) ? null : file.remove(now, true))
        .toList();
  }
}
