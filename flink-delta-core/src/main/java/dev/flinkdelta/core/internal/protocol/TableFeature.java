package dev.flinkdelta.core.internal.protocol;

import dev.flinkdelta.core.internal.action.ColumnMappingMode;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.action.Protocol;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.Types;
import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The protocol features that we read and write. A table that needs any other is refused. */
public enum TableFeature {
  APPEND_ONLY("appendOnly", Audience.WRITERS, 2, TableProperties.APPEND_ONLY::get),
  INVARIANTS(
      "invariants",
      Audience.WRITERS,
      2,
      m ->
          Types.allFields(m.schema())
              .anyMatch(f -> !f.nullable() || f.metadata().containsKey(StructField.INVARIANTS))),
  CHECK_CONSTRAINTS(
      "checkConstraints",
      Audience.WRITERS,
      3,
      m ->
          m.configuration().keySet().stream()
              .anyMatch(key -> key.startsWith(TableProperties.CONSTRAINT_PREFIX))),
  CHANGE_DATA_FEED("changeDataFeed", Audience.WRITERS, 4, TableProperties.CHANGE_DATA_FEED::get),
  GENERATED_COLUMNS(
      "generatedColumns", Audience.WRITERS, 4, m -> hasKey(m, StructField.GENERATION_EXPRESSION)),
  COLUMN_MAPPING(
      "columnMapping", Audience.ALL, 5, m -> m.columnMappingMode() != ColumnMappingMode.NONE),
  IDENTITY_COLUMNS(
      "identityColumns", Audience.WRITERS, 6, m -> hasKey(m, StructField.IDENTITY_START)),
  COLUMN_DEFAULTS(
      "allowColumnDefaults", Audience.WRITERS, 7, m -> hasKey(m, StructField.CURRENT_DEFAULT)),
  DELETION_VECTORS("deletionVectors", Audience.ALL, 7, TableProperties.DELETION_VECTORS::get),
  ROW_TRACKING("rowTracking", Audience.WRITERS, 7, TableProperties.ROW_TRACKING::get),
  DOMAIN_METADATA("domainMetadata", Audience.WRITERS, 7, m -> false),
  CLUSTERING(
      "clustering", Audience.WRITERS, 7, m -> !TableProperties.CLUSTERING_COLUMNS.get(m).isEmpty()),
  TIMESTAMP_NTZ("timestampNtz", Audience.ALL, 7, m -> hasType(m, PrimitiveType.TIMESTAMP_NTZ)),
  V2_CHECKPOINT(
      "v2Checkpoint", Audience.ALL, 7, m -> TableProperties.CHECKPOINT_POLICY.get(m).equals("v2")),
  VACUUM_PROTOCOL_CHECK("vacuumProtocolCheck", Audience.ALL, 7, m -> false),
  IN_COMMIT_TIMESTAMP(
      "inCommitTimestamp", Audience.WRITERS, 7, TableProperties.IN_COMMIT_TIMESTAMPS::get),
  TYPE_WIDENING("typeWidening", Audience.ALL, 7, TableProperties.TYPE_WIDENING::get),
  VARIANT("variantType", Audience.ALL, 7, m -> hasType(m, PrimitiveType.VARIANT)),
  /** We write variants whole, which the feature allows. */
  VARIANT_SHREDDING("variantShredding", Audience.ALL, 7, m -> false),
  ICEBERG_COMPAT_V2("icebergCompatV2", Audience.WRITERS, 7, TableProperties.ICEBERG_COMPAT::get),
  /** Only through the catalog that manages the table. */
  CATALOG_MANAGED("catalogManaged", Audience.ALL, 7, m -> false),
  /** Spark's DROP FEATURE adds it. It limits only the cleaning of the log. */
  CHECKPOINT_PROTECTION("checkpointProtection", Audience.WRITERS, 7, m -> false);

  private enum Audience {
    WRITERS,
    ALL
  }

  /** The features whose previews follow the same rules. Any other preview is another feature. */
  private static final Set<TableFeature> SAME_IN_PREVIEW =
      EnumSet.of(TYPE_WIDENING, VARIANT, VARIANT_SHREDDING);

  private final String logName;
  private final Audience audience;
  private final int writerVersion;

  @SuppressWarnings("ImmutableEnumChecker") // The predicates have no state.
  private final Predicate<Metadata> neededBy;

  TableFeature(String logName, Audience audience, int writerVersion, Predicate<Metadata> neededBy) {
    this.logName = logName;
    this.audience = audience;
    this.writerVersion = writerVersion;
    this.neededBy = neededBy;
  }

  public static Optional<TableFeature> named(String name) {
    return Stream.of(values()).filter(f -> f.isCalled(name)).findFirst();
  }

  public String logName() {
    return logName;
  }

  /** Tells whether a protocol lists this feature, or implies it by its version. */
  public boolean isSupportedBy(Protocol protocol) {
    if (protocol.minWriterVersion() >= Protocol.FEATURES_WRITER) {
      return protocol.writerFeatures().stream().anyMatch(this::isCalled);
    }
    return protocol.minWriterVersion() >= writerVersion
        && protocol.minReaderVersion() >= readerVersion();
  }

  private boolean isCalled(String name) {
    return logName.equalsIgnoreCase(name)
        || (SAME_IN_PREVIEW.contains(this) && (logName + "-preview").equalsIgnoreCase(name));
  }

  boolean isNeededBy(Metadata metadata) {
    return neededBy.test(metadata);
  }

  public int readerVersion() {
    return audience == Audience.WRITERS
        ? 1
        : writerVersion < Protocol.FEATURES_WRITER ? 2 : Protocol.FEATURES_READER;
  }

  int writerVersion() {
    return writerVersion;
  }

  private static boolean hasKey(Metadata metadata, String key) {
    return Types.allFields(metadata.schema()).anyMatch(field -> field.metadata().containsKey(key));
  }

  private static boolean hasType(Metadata metadata, DataType type) {
    return Types.allTypes(metadata.schema()).anyMatch(type::equals);
  }
}
