package dev.flinkdelta.rows.internal.compact;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.action.RemoveFile;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.format.internal.write.WriteOptions;
import dev.flinkdelta.rows.internal.files.KeyRange;
import dev.flinkdelta.rows.internal.files.RowMove;
import dev.flinkdelta.rows.internal.files.SideData;
import dev.flinkdelta.rows.internal.files.UncommittedFiles;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Files, and the new files that between them hold each of their live rows once.
 *
 * @param inputs of one partition, as they were read, with the deletion vectors they had then
 */
public record Rewrite(List<AddFile> inputs, List<Output> outputs) implements Serializable {
  /**
   * New files of one partition in the order of their rows, and where each row came from.
   *
   * @param firstRows where each input's rows begin, if they were copied in order into one file
   */
  public record Output(List<AddFile> files, SideData origins, List<Long> firstRows)
      implements Serializable {
    public Output(List<AddFile> files, SideData origins) {
      this(files, origins, List.of());
    }
  }

  /** Copies a bin's live rows, in order, into one file. */
  public static Rewrite of(TableRef table, Metadata metadata, List<AddFile> bin)
      throws IOException {
    return of(table, metadata, metadata, bin);
  }

  /** Does the same for a table that will store the same columns in another way. */
  public static Rewrite of(TableRef table, Metadata metadata, Metadata writtenAs, List<AddFile> bin)
      throws IOException {
    RewriteReader reader = new RewriteReader(table, metadata);
    WriteOptions options = WriteOptions.DEFAULT.withTargetFileSize(Long.MAX_VALUE);
    Output output;
    List<Long> firstRows = new ArrayList<>();
    try (RewriteWriter writer = new RewriteWriter(table, writtenAs, options)) {
      reader.read(
          bin,
          input -> {
            firstRows.add(writer.rowsWritten());
            return (row, position) -> writer.write(row, input, position);
          });
      output = writer.finish();
    }
    if (output.files().size() == 1) {
      output = new Output(output.files(), output.origins(), firstRows);
    }
    Rewrite copy = new Rewrite(List.copyOf(bin), List.of(output)).withKeyRange();
    return bin.size() == 1 ? copy.mapFiles(file -> ZCube.inherit(bin.get(0), file)) : copy;
  }

  /** Tags the new files with the key range of the old ones, if those all have the same. */
  public Rewrite withKeyRange() {
    KeyRange range = KeyRange.of(inputs.get(0));
    boolean shared = range != null && inputs.stream().map(KeyRange::of).allMatch(range::equals);
    return shared ? mapFiles(Objects.requireNonNull(range)::tag) : this;
  }

  /** Changes how the log will describe the new files. */
  public Rewrite mapFiles(UnaryOperator<AddFile> change) {
    return new Rewrite(
        inputs,
        outputs.stream()
            .map(
                out ->
                    new Output(
                        out.files().stream().map(change).toList(), out.origins(), out.firstRows()))
            .toList());
  }

  /**
   * Returns an output's files with the inputs' partition values. Respelling those would fix the
   * zone of a timestamp that each reader takes to be in its own.
   */
  public List<AddFile> added(Output output) {
    List<AddFile> files = new ArrayList<>();
    for (AddFile file : output.files()) {
      Map<String, @Nullable String> values = new LinkedHashMap<>(file.partitionValues());
      values.replaceAll(inputs.get(0).partitionValues()::getOrDefault);
      files.add(file.withPartitionValues(values));
    }
    return files;
  }

  /** Notes on an input's tombstone where its rows went, if they kept their order. */
  RemoveFile withMove(int input, RemoveFile removal) {
    if (outputs.size() != 1 || outputs.get(0).firstRows().isEmpty()) {
      return removal;
    }
    Output copy = outputs.get(0);
    return RowMove.tag(
        removal,
        copy.files().get(0),
        copy.firstRows().get(input),
        inputs.get(input).deletionVector());
  }

  /** Deletes all that was written. Only for a rewrite that certainly was not committed. */
  public void discard(TableRef table) {
    for (Output output : outputs) {
      UncommittedFiles.delete(table, output.files());
      output.origins().discard(table);
    }
  }
}
