package dev.flinkdelta.table.internal.clone;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.action.Protocol;
import dev.flinkdelta.core.internal.log.DeltaLog;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.protocol.Protocols;
import dev.flinkdelta.core.internal.protocol.TableFeature;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.schema.ClusterBy;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.rows.internal.options.DeltaOptions;
import dev.flinkdelta.rows.internal.options.ValidatedOptions;
import dev.flinkdelta.table.internal.command.PointInTime;
import dev.flinkdelta.table.internal.convert.ConvertToDelta;
import dev.flinkdelta.table.internal.session.NamedTable;
import dev.flinkdelta.table.internal.session.Session;
import dev.flinkdelta.table.internal.sql.SqlText;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What is cloned: a version of a Delta table, or a folder of Parquet files.
 *
 * @param metadata the source's, with its protocol and clustering as properties that ask for them
 * @param version -1 for Parquet files
 */
public record CloneSource(TableRef table, long version, Metadata metadata, List<AddFile> files) {
  /**
   * These belong to one table's log or catalog. Row tracking is asked for by its property alone.
   */
  private static final Set<TableFeature> NOT_CLONED =
      EnumSet.of(
          TableFeature.CATALOG_MANAGED,
          TableFeature.CHECKPOINT_PROTECTION,
          TableFeature.ROW_TRACKING);

  /** Reads a table at a point, or for null its newest version. */
  public static CloneSource of(NamedTable source, @Nullable PointInTime point) {
    Map<String, String> options = new TreeMap<>();
    source
        .options()
        .forEach(
            (key, value) ->
                ValidatedOptions.find(key).ifPresent(option -> options.put(option.key(), value)));
    if (options.containsKey(DeltaOptions.VERSION_AS_OF.key())
        || options.containsKey(DeltaOptions.TIMESTAMP_AS_OF.key())) {
      throw new DeltaException(
          "Cannot clone %s: it is declared to read an earlier version. Clone delta.%s with VERSION AS OF or TIMESTAMP AS OF."
              .formatted(source, SqlText.name(source.ref().toString())));
    }
    DeltaLog log = source.log();
    Snapshot snapshot = point == null ? log.latest() : log.snapshotAt(point.versionIn(log));
    snapshot.checkWritable();
    Map<String, String> properties =
        new HashMap<>(Protocols.withoutRequests(snapshot.metadata()).configuration());
    properties.putAll(requests(snapshot));
    // A catalog keeps the options of an outside table, such as its ordering column, with the name.
    if (options.remove(DeltaOptions.TABLE_PATH.key()) != null && source.followsLog()) {
      options.forEach((key, value) -> properties.put(DeltaOptions.STORED_PREFIX + key, value));
    }
    return new CloneSource(
        source.ref(),
        snapshot.version(),
        snapshot.metadata().withConfiguration(properties),
        snapshot.files().toList());
  }

  /** Reads the footers of a folder's Parquet files in a job, and leaves the folder as it is. */
  public static CloneSource ofParquet(Session session, TableRef folder, StructType partitions) {
    if (folder.log().exists()) {
      throw new DeltaException(
          "Cannot clone %s as Parquet files: it is a Delta table, whose log says which files count. Name it as delta.%s."
              .formatted(folder, SqlText.name(folder.toString())));
    }
    ConvertToDelta.Contents contents = ConvertToDelta.read(session, folder, partitions, true);
    return new CloneSource(folder, -1, contents.metadata(), contents.files());
  }

  private static Map<String, String> requests(Snapshot snapshot) {
    Protocol protocol = snapshot.protocol();
    Map<String, String> requests = new HashMap<>();
    requests.put("delta.minWriterVersion", String.valueOf(protocol.minWriterVersion()));
    if (protocol.minWriterVersion() < Protocol.FEATURES_WRITER) {
      requests.put("delta.minReaderVersion", String.valueOf(protocol.minReaderVersion()));
    }
    for (String feature : protocol.writerFeatures()) {
      if (!NOT_CLONED.contains(TableFeature.named(feature).orElseThrow())) {
        requests.put(TableProperties.FEATURE_PREFIX + feature, "supported");
      }
    }
    if (snapshot.supports(TableFeature.CLUSTERING)) {
      requests.put(ClusterBy.KEY, ColumnPath.toList(ClusterBy.columns(snapshot.metadata())));
    }
    return requests;
  }

  long bytes() {
    return files.stream().mapToLong(AddFile::size).sum();
  }

  @Override
  public String toString() {
    return table + (version < 0 ? "" : " (version " + version + ")");
  }
}
