package dev.flinkdelta.core.internal.log;

import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.schema.IcebergCompat;
import java.io.IOException;
import java.util.Optional;

/** The hook that writes Iceberg's metadata. It is in a jar of its own, which may be absent. */
public interface UniFormHook extends PostCommitHook {
  /** Brings Iceberg's metadata up to a version, unless it is there already. */
  void convert(Snapshot committed) throws IOException;

  @Override
  default void run(Snapshot committed, Commit commit, long firstPending) throws IOException {
    convert(committed);
  }

  @Override
  default boolean appliesTo(Snapshot committed) {
    return IcebergCompat.asksForMetadata(committed.metadata());
  }

  static Optional<UniFormHook> find() {
    return LogUpkeep.HOOKS.stream()
        .filter(UniFormHook.class::isInstance)
        .map(UniFormHook.class::cast)
        .findFirst();
  }

  /** Returns the cause and the remedy if a write would leave Iceberg's readers with old rows. */
  static Optional<String> missingFor(Metadata metadata) {
    if (!IcebergCompat.asksForMetadata(metadata) || find().isPresent()) {
      return Optional.empty();
    }
    return Optional.of(
        "it asks for Iceberg's metadata, and the jar that writes it is missing. Put flink-sql-connector-delta-<version>-iceberg.jar beside the connector's jar, on the client and the cluster, or unset '%s'"
            .formatted(TableProperties.UNIVERSAL_FORMATS.key()));
  }
}
