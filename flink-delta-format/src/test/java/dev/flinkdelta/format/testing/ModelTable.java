package dev.flinkdelta.format.testing;

import dev.flinkdelta.core.internal.action.Action;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.ChangeFile;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.dv.DeletionVectorWriter;
import dev.flinkdelta.core.internal.dv.DeletionVectors;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.txn.Transaction;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import dev.flinkdelta.format.internal.types.FlinkValues;
import dev.flinkdelta.format.internal.write.TableFileWriter;
import dev.flinkdelta.format.internal.write.WriteOptions;
import dev.flinkdelta.format.internal.write.WrittenFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.roaringbitmap.RoaringBitmap;

/**
 * A real table of flat rows that a test changes without a Flink job, and that remembers which rows
 * it holds. A row is a list of core values. Creating the table is version 0.
 */
public final class ModelTable {
  /** The columns of {@link #create}: {@code id BIGINT, v INT, p STRING}. */
  public static final StructType SCHEMA =
      StructType.of(
          new StructField("id", PrimitiveType.LONG, true),
          new StructField("v", PrimitiveType.INTEGER, true),
          new StructField("p", PrimitiveType.STRING, true));

  private final Path folder;
  private final TableRef ref;
  private final Map<AddFile, Map<Integer, List<Object>>> live = new LinkedHashMap<>();
  private WriteOptions options = WriteOptions.DEFAULT;
  private Snapshot snapshot;

  /** Creates a table; the properties are keys and values in turn. */
  public ModelTable(Path folder, StructType schema, List<String> partitions, String... properties) {
    Map<String, String> configuration = new HashMap<>();
    for (int i = 0; i < properties.length; i += 2) {
      configuration.put(properties[i], properties[i + 1]);
    }
    this.folder = folder;
    this.ref = TableRef.of(folder.toString());
    Metadata metadata = Metadata.create(schema, partitions, configuration);
    this.snapshot = Transaction.create(ref.log(), metadata).commit().snapshot();
  }

  public static ModelTable create(Path folder, String... properties) {
    return new ModelTable(folder, SCHEMA, List.of(), properties);
  }

  public static List<Object> row(Object... values) {
    return Arrays.asList(values);
  }

  /** Returns the rows {@code (id, 0, 'p' || id % 3)} for a range of ids that excludes its end. */
  public static List<List<Object>> ids(long from, long to) {
    return LongStream.range(from, to).mapToObj(id -> row(id, 0, "p" + id % 3)).toList();
  }

  /** Returns a Flink row as core values. */
  public static List<Object> values(RowData row, RowType type) {
    List<Object> values = new ArrayList<>();
    for (int i = 0; i < type.getFieldCount(); i++) {
      Object value = RowData.createFieldGetter(type.getTypeAt(i), i).getFieldOrNull(row);
      values.add(FlinkValues.toCore(value, type.getTypeAt(i)));
    }
    return values;
  }

  /** Makes later files hold many small row groups. */
  public ModelTable withSmallRowGroups() {
    options = options.withMemoryBudget(64 << 10);
    return this;
  }

  public String path() {
    return folder.toString();
  }

  /** Returns a path under which the connector takes the table to be on a remote store. */
  public String remotePath() {
    return "faulty://" + folder;
  }

  public TableRef ref() {
    return ref;
  }

  public Snapshot snapshot() {
    return snapshot;
  }

  public List<AddFile> files() {
    return List.copyOf(live.keySet());
  }

  public List<List<Object>> rows() {
    return live.values().stream().flatMap(file -> file.values().stream()).toList();
  }

  /** Commits one file for each partition among the rows. */
  public ModelTable append(List<List<Object>> rows) {
    return commit("WRITE", write(rows, true));
  }

  public ModelTable delete(Predicate<List<Object>> where) {
    return change("DELETE", where, row -> List.of());
  }

  /** Sets the second column. */
  public ModelTable update(Predicate<List<Object>> where, Object value) {
    return change(
        "UPDATE",
        where,
        row -> {
          List<Object> after = new ArrayList<>(row);
          after.set(1, value);
          return after;
        });
  }

  /** Rewrites all files without changing a row. */
  public ModelTable compact() {
    return replaceFiles("OPTIMIZE", rows(), false);
  }

  public ModelTable overwrite(List<List<Object>> rows) {
    return replaceFiles("WRITE", rows, true);
  }

  private ModelTable replaceFiles(String operation, List<List<Object>> rows, boolean dataChange) {
    List<Action> actions = new ArrayList<>();
    live.keySet().forEach(file -> actions.add(file.remove(0, dataChange)));
    live.clear();
    actions.addAll(write(rows, dataChange));
    return commit(operation, actions);
  }

  /** Returns what commits a RESTORE of the files that the table has now. */
  public Runnable restorePoint() {
    Map<AddFile, Map<Integer, List<Object>>> saved = new LinkedHashMap<>();
    live.forEach((file, rows) -> saved.put(file, Map.copyOf(rows)));
    return () -> {
      List<Action> actions = new ArrayList<>();
      live.keySet().stream()
          .filter(file -> !saved.containsKey(file))
          .forEach(file -> actions.add(file.remove(0, true)));
      saved.keySet().stream()
          .filter(file -> !live.containsKey(file))
          .forEach(file -> actions.add(file.withDataChange(true)));
      live.clear();
      saved.forEach((file, rows) -> live.put(file, new TreeMap<>(rows)));
      commit("RESTORE", actions);
    };
  }

  public ModelTable alter(UnaryOperator<Metadata> change) {
    snapshot =
        Transaction.on(snapshot).metadata(change.apply(snapshot.metadata())).commit().snapshot();
    return this;
  }

  /** Commits actions that the remembered rows know nothing of. */
  public ModelTable commit(String operation, List<? extends Action> actions) {
    snapshot =
        Transaction.on(snapshot).add(actions).operation(operation, Map.of()).commit().snapshot();
    return this;
  }

  /** Uses deletion vectors and change files if the table has them on. An empty row deletes. */
  private ModelTable change(
      String operation, Predicate<List<Object>> where, UnaryOperator<List<Object>> replacement) {
    List<Action> actions = new ArrayList<>();
    List<List<Object>> written = new ArrayList<>();
    List<List<Object>> feed = new ArrayList<>();
    for (Map.Entry<AddFile, Map<Integer, List<Object>>> entry : Map.copyOf(live).entrySet()) {
      Map<Integer, List<Object>> hit = new TreeMap<>(entry.getValue());
      hit.values().removeIf(where.negate());
      if (hit.isEmpty()) {
        continue;
      }
      for (List<Object> before : hit.values()) {
        List<Object> after = replacement.apply(before);
        feed.add(plus(before, after.isEmpty() ? "delete" : "update_preimage"));
        if (!after.isEmpty()) {
          feed.add(plus(after, "update_postimage"));
          written.add(after);
        }
      }
      Map<Integer, List<Object>> kept = entry.getValue();
      kept.keySet().removeAll(hit.keySet());
      live.remove(entry.getKey());
      actions.add(entry.getKey().remove(System.currentTimeMillis(), true));
      if (TableProperties.DELETION_VECTORS.get(snapshot.metadata()) && !kept.isEmpty()) {
        AddFile marked = mark(entry.getKey(), hit.keySet());
        live.put(marked, kept);
        actions.add(marked);
      } else {
        written.addAll(kept.values());
      }
    }
    actions.addAll(write(written, true));
    if (TableProperties.CHANGE_DATA_FEED.get(snapshot.metadata())) {
      StructField type = new StructField(ChangeFile.CHANGE_TYPE, PrimitiveType.STRING, true);
      actions.addAll(
          write(feed, snapshot.schema().add(type), options.forChangeData(), new ArrayList<>())
              .changeFiles());
    }
    return commit(operation, actions);
  }

  private AddFile mark(AddFile file, Iterable<Integer> positions) {
    RoaringBitmap deleted = DeletionVectors.read(ref, file.deletionVector());
    positions.forEach(deleted::add);
    try (DeletionVectorWriter writer = new DeletionVectorWriter(ref)) {
      return file.withDeletionVector(writer.write(deleted), file.numRecords().orElseThrow())
          .withDataChange(true);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private List<AddFile> write(List<List<Object>> rows, boolean dataChange) {
    List<Long> ids = new ArrayList<>();
    WrittenFiles written = write(rows, snapshot.schema(), options, ids);
    List<AddFile> files = written.addFiles(dataChange);
    for (int i = 0; i < rows.size(); i++) {
      live.computeIfAbsent(files.get(written.fileIndex(ids.get(i))), file -> new TreeMap<>())
          .put((int) written.position(ids.get(i)), rows.get(i));
    }
    return files;
  }

  private WrittenFiles write(
      List<List<Object>> rows, StructType schema, WriteOptions how, List<Long> ids) {
    RowType type = FlinkTypes.toFlink(schema);
    try (TableFileWriter writer =
        new TableFileWriter(ref.storage(), ref.root(), snapshot.metadata(), type, how)) {
      for (List<Object> values : rows) {
        GenericRowData row = new GenericRowData(schema.size());
        for (int i = 0; i < values.size(); i++) {
          row.setField(i, FlinkValues.toFlink(values.get(i), type.getTypeAt(i)));
        }
        ids.add(writer.write(row));
      }
      return writer.finish();
    }
  }

  private static List<Object> plus(List<Object> row, Object last) {
    List<Object> longer = new ArrayList<>(row);
    longer.add(last);
    return longer;
  }
}
