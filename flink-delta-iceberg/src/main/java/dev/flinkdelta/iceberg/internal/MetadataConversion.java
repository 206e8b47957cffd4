package dev.flinkdelta.iceberg.internal;

import static dev.flinkdelta.core.internal.protocol.TableProperties.ICEBERG_PREFIX;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.ChangeFile;
import dev.flinkdelta.core.internal.action.FileAction;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.action.RemoveFile;
import dev.flinkdelta.core.internal.log.Commit;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.schema.IcebergCompat;
import dev.flinkdelta.core.internal.storage.CloseableIterator;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestWriter;
import org.apache.iceberg.OverwriteFiles;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.exceptions.ValidationException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Works out Iceberg's metadata for one version of a table. It writes manifests, and publishes
 * nothing.
 *
 * <p>Each commit since the last conversion becomes one of Iceberg's snapshots, so an append costs
 * the same in a table of any size. Where that is not possible, the history starts anew from the
 * table's list of files.
 */
final class MetadataConversion {
  /** The names that Spark gives these two. */
  private static final String VERSION = "delta-version";

  private static final String TIMESTAMP = "delta-timestamp";

  private static final Logger LOG = LoggerFactory.getLogger(MetadataConversion.class);
  private static final int FORMAT_VERSION = 2;
  private static final int MAX_COMMITS = 200;
  private static final int FILES_PER_MANIFEST = 20_000;
  private static final Set<String> COMPACTIONS = Set.of("OPTIMIZE", "REORG");

  private final Snapshot target;
  private final Metadata delta;
  private final MetadataFolder folder;

  MetadataConversion(Snapshot target, MetadataFolder folder) {
    this.target = target;
    this.delta = target.metadata();
    this.folder = folder;
  }

  /** Returns how many snapshots, and how many earlier metadata files, are kept. */
  static int kept(TableMetadata metadata) {
    return Math.max(
        1,
        metadata.propertyAsInt(
            TableProperties.METADATA_PREVIOUS_VERSIONS_MAX,
            TableProperties.METADATA_PREVIOUS_VERSIONS_MAX_DEFAULT));
  }

  boolean isCoveredBy(TableMetadata known) {
    return versionOf(known) >= target.version();
  }

  TableMetadata after(@Nullable TableMetadata known) throws IOException {
    try {
      Optional<TableMetadata> followed = known == null ? Optional.empty() : follow(known);
      if (followed.isPresent()) {
        return followed.get();
      }
    } catch (NotFoundException | ValidationException e) {
      LOG.warn("Iceberg's metadata of {} does not fit its log, and is written anew.", target, e);
    }
    return startAnew();
  }

  private Optional<TableMetadata> follow(TableMetadata known) {
    long converted = versionOf(known);
    if (converted < 0
        || target.version() - converted > MAX_COMMITS
        || !known.location().equals(target.table().root().toString())
        || !known.spec().compatibleWith(IcebergSchemas.spec(delta))
        || !known.spec().partitionType().equals(IcebergSchemas.spec(delta).partitionType())) {
      return Optional.empty();
    }
    StagedOperations staged =
        new StagedOperations(folder, define(TableMetadata.buildFrom(known), known).build());
    Table table = table(staged);
    DataFileConverter files = new DataFileConverter(target, table.spec());
    for (long version = converted + 1; version <= target.version(); version++) {
      Optional<Commit> commit = target.log().commitIfPresent(version).filter(this::canFollow);
      if (commit.isEmpty()) {
        return Optional.empty();
      }
      apply(commit.get(), table, files);
    }
    TableMetadata all = staged.current();
    int expired = Math.max(0, all.snapshots().size() - kept(all));
    return Optional.of(
        TableMetadata.buildFrom(all).removeSnapshots(all.snapshots().subList(0, expired)).build());
  }

  private boolean canFollow(Commit commit) {
    return commit.all(Metadata.class).stream().allMatch(IcebergCompat::asksForMetadata)
        && commit.all(FileAction.class).stream()
            .filter(file -> !(file instanceof ChangeFile))
            .allMatch(this::hasTodaysPartitioning);
  }

  /** A remove need not have partition values, and the table may have been replaced since. */
  private boolean hasTodaysPartitioning(FileAction file) {
    return file.partitionValues().size() == delta.partitionColumns().size()
        && delta.partitionSchema().fields().stream()
            .allMatch(column -> file.partitionValues().containsKey(column.physicalName()));
  }

  private static void apply(Commit commit, Table table, DataFileConverter files) {
    List<AddFile> added = commit.all(AddFile.class);
    List<RemoveFile> removed = commit.all(RemoveFile.class);
    if (added.isEmpty() && removed.isEmpty()) {
      return;
    }
    SnapshotUpdate<?> update;
    if (removed.isEmpty()
        && commit.info().isBlindAppend()
        && added.stream().allMatch(AddFile::dataChange)) {
      AppendFiles append = table.newAppend();
      added.forEach(file -> append.appendFile(files.added(file)));
      update = append;
    } else if (COMPACTIONS.contains(String.valueOf(commit.info().operation()))
        && !removed.isEmpty()
        && table.currentSnapshot() != null) {
      RewriteFiles rewrite =
          table.newRewrite().validateFromSnapshot(table.currentSnapshot().snapshotId());
      removed.forEach(file -> rewrite.deleteFile(files.removed(file)));
      added.forEach(file -> rewrite.addFile(files.added(file)));
      update = rewrite;
    } else {
      OverwriteFiles overwrite = table.newOverwrite();
      removed.forEach(file -> overwrite.deleteFile(files.removed(file)));
      // In Delta an add replaces an earlier one of the same path. Iceberg would keep both.
      added.forEach(file -> overwrite.deleteFile(files.removed(file)).addFile(files.added(file)));
      update = overwrite;
    }
    update.set(VERSION, String.valueOf(commit.version()));
    update.commit();
  }

  private TableMetadata startAnew() throws IOException {
    StagedOperations staged =
        new StagedOperations(
            folder,
            define(TableMetadata.buildFromEmpty(FORMAT_VERSION), null)
                .assignUUID(uuid())
                .setLocation(target.table().root().toString())
                .setDefaultPartitionSpec(IcebergSchemas.spec(delta))
                .setDefaultSortOrder(SortOrder.unsorted())
                .build());
    PartitionSpec spec = staged.current().spec();
    DataFileConverter files = new DataFileConverter(target, spec);
    AppendFiles append = table(staged).newFastAppend();
    try (CloseableIterator<AddFile> live = target.files()) {
      while (live.hasNext()) {
        String path = staged.metadataFileLocation(UUID.randomUUID() + ".avro");
        ManifestWriter<DataFile> manifest =
            ManifestFiles.write(FORMAT_VERSION, spec, staged.io().newOutputFile(path), null);
        try (manifest) {
          for (int i = 0; i < FILES_PER_MANIFEST && live.hasNext(); i++) {
            manifest.add(files.added(live.next()));
          }
        }
        append.appendManifest(manifest.toManifestFile());
      }
    }
    append.set(VERSION, String.valueOf(target.version())).commit();
    return staged.current();
  }

  /** By default Iceberg would log a long report for each commit. */
  private Table table(StagedOperations staged) {
    return new BaseTable(staged, delta.id(), report -> {});
  }

  /** Sets the schema and the properties. */
  private TableMetadata.Builder define(
      TableMetadata.Builder builder, @Nullable TableMetadata known) {
    Map<String, String> properties = new HashMap<>();
    delta
        .configuration()
        .forEach(
            (key, value) -> {
              if (key.regionMatches(true, 0, ICEBERG_PREFIX, 0, ICEBERG_PREFIX.length())) {
                properties.put(key.substring(ICEBERG_PREFIX.length()), value);
              }
            });
    properties.put(VERSION, String.valueOf(target.version()));
    properties.put(TIMESTAMP, String.valueOf(target.timestamp()));
    properties.put(TableProperties.DEFAULT_NAME_MAPPING, IcebergSchemas.nameMapping(delta));
    // The data files are Delta's, so none of Iceberg's tools may delete them.
    properties.put(TableProperties.GC_ENABLED, "false");
    Set<String> unset = new HashSet<>(known == null ? Set.of() : known.properties().keySet());
    unset.removeAll(properties.keySet());
    Schema schema = IcebergSchemas.schema(delta);
    return builder
        .setCurrentSchema(
            schema, Math.max(schema.highestFieldId(), known == null ? 0 : known.lastColumnId()))
        .removeProperties(unset)
        .setProperties(properties);
  }

  /** Returns the version that metadata stands for, or -1 if it is of a table that was dropped. */
  private long versionOf(TableMetadata known) {
    return uuid().equals(known.uuid()) ? known.propertyAsLong(VERSION, -1) : -1;
  }

  /** A table's id in Delta need not be a UUID. */
  private String uuid() {
    return UUID.nameUUIDFromBytes(delta.id().getBytes(UTF_8)).toString();
  }
}
