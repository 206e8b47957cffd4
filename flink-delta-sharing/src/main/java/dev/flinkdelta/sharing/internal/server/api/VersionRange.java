package dev.flinkdelta.sharing.internal.server.api;

import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.action.Protocol;
import dev.flinkdelta.core.internal.log.Commit;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.protocol.TableFeature;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.sharing.internal.server.config.TableConfig;
import dev.flinkdelta.sharing.internal.server.http.ApiException;
import dev.flinkdelta.sharing.internal.server.table.SharedHistory;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * A range of consecutive versions. It is checked in full before the answer starts, while an error
 * status can still be sent.
 *
 * @param first the table at {@code start}
 * @param protocol one that covers every version
 * @param schemas the metadata at the start, and each later one
 */
record VersionRange(
    long start,
    long end,
    Snapshot first,
    Protocol protocol,
    List<Metadata> schemas,
    Set<TableFeature> needs) {

  static VersionRange of(SharedHistory timeline, long start, long end) {
    timeline.checkChanges(start);
    timeline.checkChanges(end);
    if (end < start) {
      throw ApiException.invalid(
          "The range ends at version " + end + ", before its start at " + start + ".");
    }
    Snapshot first = timeline.at(start);
    Snapshot current = first;
    Protocol widest = first.protocol();
    List<Metadata> schemas = new ArrayList<>(List.of(first.metadata()));
    Set<TableFeature> needs = Capabilities.needs(first.protocol(), first.metadata());
    for (long version = start + 1; version <= end; version++) {
      Commit header = timeline.header(version);
      current = current.plus(header);
      header.first(Metadata.class).ifPresent(schemas::add);
      if (header.first(Metadata.class).isPresent() || header.first(Protocol.class).isPresent()) {
        needs.addAll(Capabilities.needs(current.protocol(), current.metadata()));
        widest = union(widest, current.protocol());
      }
    }
    return new VersionRange(start, end, first, widest, schemas, needs);
  }

  private static Protocol union(Protocol left, Protocol right) {
    Set<String> reader = new HashSet<>(left.readerFeatures());
    reader.addAll(right.readerFeatures());
    Set<String> writer = new HashSet<>(left.writerFeatures());
    writer.addAll(right.writerFeatures());
    return new Protocol(
        Math.max(left.minReaderVersion(), right.minReaderVersion()),
        Math.max(left.minWriterVersion(), right.minWriterVersion()),
        reader,
        writer);
  }

  Metadata last() {
    return schemas.get(schemas.size() - 1);
  }

  void requireChangeFeed(TableConfig.Name table) {
    if (!schemas.stream().allMatch(TableProperties.CHANGE_DATA_FEED::get)) {
      throw ApiException.invalid(
          "%s did not record its changes in all of versions %d to %d. Its provider can set 'delta.enableChangeDataFeed'."
              .formatted(table, start, end));
    }
  }

  /** Refuses to have files read with a schema that gives their columns another meaning. */
  void requireOneSchema(TableConfig.Name table) {
    StructType last = last().schema();
    for (Metadata earlier : schemas) {
      if (!earlier.partitionColumns().equals(last().partitionColumns())
          || earlier.schema().leaves().entrySet().stream()
              .anyMatch(
                  old ->
                      last.find(old.getKey())
                          .filter(now -> differ(old.getValue(), now))
                          .isPresent())) {
        throw ApiException.invalid(
            "The columns of %s changed between versions %d and %d. Ask for a narrower range, or set 'includeHistoricalMetadata'."
                .formatted(table, start, end));
      }
    }
  }

  private static boolean differ(StructField left, StructField right) {
    return !left.type().equals(right.type()) || !left.physicalName().equals(right.physicalName());
  }
}
