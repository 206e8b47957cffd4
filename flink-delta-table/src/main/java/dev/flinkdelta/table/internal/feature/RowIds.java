package dev.flinkdelta.table.internal.feature;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.MetadataChangedException;
import dev.flinkdelta.core.internal.action.ActionJson;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.action.Protocol;
import dev.flinkdelta.core.internal.action.StatsText;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.protocol.Protocols;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.txn.Transaction;
import dev.flinkdelta.rows.internal.files.LiveFile;
import java.io.IOException;
import java.util.Map;

/** Gives the files of an existing table their row ids, or takes them away. No data is rewritten. */
public final class RowIds {
  /** Spark's writers carry on through a change of metadata that has this tag. */
  private static final String ENABLEMENT_ONLY_TAG = "rowTrackingEnablementOnly";

  private RowIds() {}

  /**
   * Starts the commit of changed metadata. If that turns row tracking on, every file is first given
   * its ids, and the commit follows those.
   */
  public static Transaction beginChange(Snapshot table, Metadata changed) {
    // Whatever is wrong with the change is refused here, before anything is committed.
    Transaction direct = Transaction.on(table).metadata(changed);
    if (!TableProperties.ROW_TRACKING.get(changed)
        || TableProperties.ROW_TRACKING.get(table.metadata())) {
      return direct;
    }
    Snapshot filled = backfill(table, FileRecommits.FILES_PER_COMMIT);
    if (!filled.metadata().equals(resumed(table.metadata()))) {
      throw new MetadataChangedException(
          "Cannot turn on row tracking for %s: its schema or properties changed meanwhile. Its files keep the ids that they were given. Run the statement again."
              .formatted(table.table()),
          filled.version());
    }
    Transaction enabling = Transaction.on(filled).metadata(resumed(changed));
    String key = TableProperties.ROW_TRACKING.key();
    return changed.withProperty(key, null).equals(table.metadata().withProperty(key, null))
        ? enabling.tag(ENABLEMENT_ONLY_TAG, "true")
        : enabling;
  }

  /** A DROP FEATURE that stopped midway has left the giving of ids suspended. */
  private static Metadata resumed(Metadata metadata) {
    return metadata.withProperty(TableProperties.ROW_TRACKING_SUSPENDED.key(), null);
  }

  /** Returns a version in which every file has row ids. */
  static Snapshot backfill(Snapshot table, int filesPerCommit) {
    // The feature comes first: from then on, every writer gives its own files their ids.
    Metadata metadata = table.metadata();
    Protocol protocol =
        Protocols.upgrade(
            table.protocol(),
            Map.of(),
            Protocols.withoutRequests(metadata)
                .withProperty(TableProperties.ROW_TRACKING.key(), "true"));
    Metadata resumed = resumed(metadata);
    Snapshot supporting = table;
    if (!protocol.equals(table.protocol()) || !resumed.equals(metadata)) {
      supporting =
          Transaction.changingFeatures(table, protocol, resumed)
              .operation(
                  "UPGRADE PROTOCOL",
                  Map.of("newProtocol", Json.write(ActionJson.toNode(protocol).path("protocol"))))
              .commit()
              .snapshot();
    }
    return new FileRecommits(
            supporting,
            "ROW TRACKING BACKFILL",
            file -> file.baseRowId() == null || file.defaultRowCommitVersion() == null,
            file -> counted(table.table(), file).withoutRowIds(),
            filesPerCommit)
        .run();
  }

  /** Takes a table on which the giving of ids is suspended. */
  static void remove(Snapshot table) {
    new FileRecommits(
            table,
            "ROW TRACKING UNBACKFILL",
            RowIds::areIn,
            AddFile::withoutRowIds,
            FileRecommits.FILES_PER_COMMIT)
        .run();
  }

  static boolean areIn(AddFile file) {
    return file.baseRowId() != null || file.defaultRowCommitVersion() != null;
  }

  /** A file gets as many ids as it has rows. Without statistics, its footer gives that number. */
  private static AddFile counted(TableRef table, AddFile file) {
    if (file.numRecords().isPresent()) {
      return file;
    }
    try {
      long rows = LiveFile.of(table, file).rowCount(table);
      return file.withStats(
          Json.write(StatsText.parseLeniently(file.stats()).put(StatsText.NUM_RECORDS, rows)));
    } catch (IOException e) {
      throw new DeltaException(
          "Cannot turn on row tracking for %s: the rows of %s cannot be counted (%s). Check the file, and run the statement again."
              .formatted(table, file.path(), e),
          e);
    }
  }
}
