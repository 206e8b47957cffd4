package dev.flinkdelta.table.internal.command;

import dev.flinkdelta.core.internal.action.ColumnMappingMode;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.action.TableProperty;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.protocol.Protocols;
import dev.flinkdelta.core.internal.protocol.TableFeature;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.schema.IdentityMarks;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.Types;
import dev.flinkdelta.rows.internal.options.DeltaOptions;
import dev.flinkdelta.rows.internal.options.TimeOptions;
import dev.flinkdelta.rows.internal.options.ValidatedOptions;
import dev.flinkdelta.table.internal.definition.MaterializedDefinition;
import dev.flinkdelta.table.internal.option.ExpiryConsent;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;

/** The metadata of an earlier version, with those parts of today's that must never go back. */
final class RestoredMetadata {

  /** These describe the log itself, which a restore only adds to. */
  private static final List<TableProperty<?>> KEPT =
      List.of(
          TableProperties.IN_COMMIT_TIMESTAMPS,
          TableProperties.IN_COMMIT_TIMESTAMPS_SINCE,
          TableProperties.IN_COMMIT_TIMESTAMPS_SINCE_VERSION,
          TableProperties.PROTECTED_BEFORE_VERSION,
          TableProperties.ROW_TRACKING_SUSPENDED);

  private RestoredMetadata() {}

  static Metadata of(Snapshot target, Snapshot latest) {
    Metadata current = latest.metadata();
    Metadata restored =
        keepColumnMapping(
            Protocols.withoutNewRequests(target.metadata(), current.configuration()), current);
    for (TableProperty<String> column :
        List.of(TableProperties.ROW_ID_COLUMN, TableProperties.ROW_COMMIT_VERSION_COLUMN)) {
      if (!column.isSet(restored)) {
        restored = restored.withProperty(column.key(), current.configuration().get(column.key()));
      }
    }
    for (TableFeature feature : droppedFeatures(target, latest)) {
      restored =
          restored.withProperty(TableProperties.FEATURE_PREFIX + feature.logName(), "supported");
    }
    for (TableProperty<?> property : KEPT) {
      restored = restored.withProperty(property.key(), current.configuration().get(property.key()));
    }
    // It names the job that refreshes the table now.
    String refresh = MaterializedDefinition.PROPERTY;
    restored = restored.withProperty(refresh, current.configuration().get(refresh));
    restored = keepPartitionTimes(keepLongerExpiry(restored, current), current);
    return IdentityMarks.restore(restored, current);
  }

  /**
   * A running job follows the table's age of expiry. With the shorter of the two, it would remove
   * the very partitions that the restore brings back. No age at all is the longest.
   */
  private static Metadata keepLongerExpiry(Metadata earlier, Metadata current) {
    String then = earlier.configuration().get(ExpiryConsent.STORED);
    String today = current.configuration().get(ExpiryConsent.STORED);
    return then == null || (today != null && isLonger(then, today))
        ? earlier
        : earlier.withProperty(ExpiryConsent.STORED, today);
  }

  private static boolean isLonger(String age, String other) {
    try {
      return parse(age).compareTo(parse(other)) > 0;
    } catch (IllegalArgumentException setByAnotherEngine) {
      return false;
    }
  }

  private static Duration parse(String age) {
    return Configuration.fromMap(Map.of(ExpiryConsent.KEY, age)).get(TimeOptions.EXPIRATION_TIME);
  }

  /** An old pattern or format could make partitions look older than they do today. */
  private static Metadata keepPartitionTimes(Metadata earlier, Metadata current) {
    if (!earlier.partitionColumns().equals(current.partitionColumns())) {
      return earlier;
    }
    Map<String, String> properties = new HashMap<>(earlier.configuration());
    properties.keySet().removeIf(RestoredMetadata::isAboutPartitionTimes);
    Map<String, String> today = new HashMap<>(current.configuration());
    today.keySet().removeIf(key -> !isAboutPartitionTimes(key));
    properties.putAll(today);
    return earlier.withConfiguration(properties);
  }

  private static boolean isAboutPartitionTimes(String property) {
    String prefix = DeltaOptions.STORED_PREFIX;
    return ValidatedOptions.find(
            property.substring(property.startsWith(prefix) ? prefix.length() : 0))
        .filter(
            option ->
                option.equals(TimeOptions.TIME_PATTERN) || option.equals(TimeOptions.TIME_FORMAT))
        .isPresent();
  }

  /** Returns the features that were dropped since, and that the earlier files may need. */
  private static List<TableFeature> droppedFeatures(Snapshot target, Snapshot latest) {
    return Stream.of(
            TableFeature.DELETION_VECTORS,
            TableFeature.TYPE_WIDENING,
            TableFeature.VARIANT_SHREDDING,
            TableFeature.CLUSTERING)
        .filter(feature -> target.supports(feature) && !latest.supports(feature))
        .toList();
  }

  /** A restore leaves mapping on. Files from before it hold the columns under their own names. */
  private static Metadata keepColumnMapping(Metadata earlier, Metadata current) {
    if (earlier.columnMappingMode() != ColumnMappingMode.NONE
        || current.columnMappingMode() != ColumnMappingMode.NAME) {
      return earlier;
    }
    AtomicLong lastId = new AtomicLong(TableProperties.MAX_COLUMN_ID.get(current));
    return earlier
        .withProperty(TableProperties.COLUMN_MAPPING_MODE.key(), "name")
        .withSchema(
            Types.mapFields(
                earlier.schema(),
                field ->
                    field
                        .withMetadataText(StructField.PHYSICAL_NAME, field.name())
                        .withMetadataJson(
                            StructField.FIELD_ID, String.valueOf(lastId.incrementAndGet()))));
  }
}
