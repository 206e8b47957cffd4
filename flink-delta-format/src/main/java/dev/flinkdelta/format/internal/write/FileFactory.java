package dev.flinkdelta.format.internal.write;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.ChangeFile;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.UniFormHook;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.schema.IcebergCompat;
import dev.flinkdelta.core.internal.stats.StatsJson;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.storage.Storage;
import dev.flinkdelta.core.internal.types.PartitionValues;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.format.internal.encode.FileLayout;
import dev.flinkdelta.format.internal.encode.FileSettings;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Names, creates and describes the files of one table. It is thread-safe. */
final class FileFactory {
  private static final int MAX_FOLDER_BYTES = 255;

  private final Storage storage;
  private final Location root;
  private final FileLayout layout;
  private final @Nullable StatsJson statsJson;
  private final String prefix;
  private final long targetSize;
  private final boolean forIceberg;

  FileFactory(
      Storage storage, Location root, Metadata metadata, RowType input, WriteOptions options) {
    this.storage = storage;
    this.root = root;
    List<String> extras = new ArrayList<>(options.extraColumns());
    if (options.changeData()) {
      extras.add(ChangeFile.CHANGE_TYPE);
    }
    Optional<String> missingJar = UniFormHook.missingFor(metadata);
    if (missingJar.isPresent()) {
      throw new DeltaException(missingJar.get() + ".");
    }
    forIceberg = IcebergCompat.isEnabled(metadata);
    // Iceberg expects the partition columns inside the files too.
    StructType stored = forIceberg ? metadata.schema() : metadata.dataSchema();
    for (String name : extras) {
      int index = FlinkTypes.indexOf(input, name);
      if (index < 0 || stored.indexOf(name) >= 0) {
        throw new DeltaException("`" + name + "` must be a column of the rows, not of the table.");
      }
      stored =
          stored.add(new StructField(name, FlinkTypes.toDelta(input.getTypeAt(index), name), true));
    }
    FileSettings settings = FileSettings.of(metadata);
    layout =
        new FileLayout(
            stored,
            input,
            metadata.partitionSchema(),
            options.changeData() ? settings.withoutIndexes() : settings);
    statsJson = options.changeData() ? null : new StatsJson(metadata);
    prefix = options.changeData() ? ChangeFile.FOLDER + "/" : "";
    targetSize =
        options.targetFileSize() > 0
            ? options.targetFileSize()
            : TableProperties.TARGET_FILE_SIZE.get(metadata);
  }

  long targetSize() {
    return targetSize;
  }

  DataFileWriter create(Map<String, @Nullable String> partitionValues) throws IOException {
    StringBuilder path = new StringBuilder(prefix);
    partitionValues.forEach(
        (column, value) -> {
          // Readers take values from the log, so one that no file system would accept needs no
          // folder.
          String folder = PartitionValues.folder(column, value);
          if (folder.getBytes(UTF_8).length <= MAX_FOLDER_BYTES) {
            path.append(folder).append('/');
          }
        });
    path.append(statsJson == null ? "cdc-" : "part-").append(UUID.randomUUID());
    return new DataFileWriter(
        storage, root.child(path + layout.settings().codec().extension()), layout);
  }

  /** Finishes a file, and returns its action. */
  AddFile finish(DataFileWriter file, Map<String, @Nullable String> partitionValues)
      throws IOException {
    long size = file.finish();
    AddFile added =
        AddFile.of(
            Location.escape(root.relativize(file.location()).orElseThrow()),
            partitionValues,
            size,
            System.currentTimeMillis(),
            statsJson == null ? null : statsJson.write(file.parquet().stats()));
    return forIceberg ? IcebergCompat.tag(added) : added;
  }

  /** Removes a finished file that nobody has been told of. */
  void discard(AddFile file) {
    DataFileWriter.discard(storage, root.resolve(file.path()));
  }
}
