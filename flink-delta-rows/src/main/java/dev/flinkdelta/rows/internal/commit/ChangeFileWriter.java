package dev.flinkdelta.rows.internal.commit;

import dev.flinkdelta.core.internal.action.ChangeFile;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.format.internal.write.TableFileWriter;
import dev.flinkdelta.format.internal.write.WriteOptions;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.utils.JoinedRowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarCharType;

/** Writes change data files. If a commit has any, they must list all its changes. */
public final class ChangeFileWriter implements AutoCloseable {
  /** What happened to a row. */
  public enum ChangeType {
    INSERT,
    DELETE,
    UPDATE_PREIMAGE,
    UPDATE_POSTIMAGE
  }

  private final Map<ChangeType, RowData> types = new EnumMap<>(ChangeType.class);
  private final JoinedRowData change = new JoinedRowData();
  private final TableFileWriter files;

  public ChangeFileWriter(TableRef table, Metadata metadata, RowType rows, WriteOptions options) {
    for (ChangeType type : ChangeType.values()) {
      byte[] name = type.name().toLowerCase(Locale.ROOT).getBytes(StandardCharsets.UTF_8);
      types.put(type, GenericRowData.of(StringData.fromBytes(name)));
    }
    List<RowType.RowField> fields = new ArrayList<>(rows.getFields());
    fields.add(new RowType.RowField(ChangeFile.CHANGE_TYPE, VarCharType.STRING_TYPE));
    files =
        new TableFileWriter(
            table.storage(), table.root(), metadata, new RowType(fields), options.forChangeData());
  }

  public void write(RowData row, ChangeType type) {
    files.write(change.replace(row, types.get(type)));
  }

  /** Closes the files so far. Writing may go on. */
  public List<ChangeFile> finish() {
    return files.finish().changeFiles();
  }

  @Override
  public void close() {
    files.close();
  }
}
