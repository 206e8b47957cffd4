package dev.flinkdelta.table.internal.definition;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.schema.IdentityColumn;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import dev.flinkdelta.rows.internal.index.KeyEncoder;
import dev.flinkdelta.rows.internal.merge.MergeColumns;
import dev.flinkdelta.rows.internal.merge.MergeProperties;
import dev.flinkdelta.rows.internal.merge.MergeSettings;
import dev.flinkdelta.rows.internal.options.DeltaOptions;
import dev.flinkdelta.sink.internal.plan.JobKey;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds what in a table's key, ordering column and merge engine would make the sink refuse every
 * write.
 */
public final class UpsertRules {
  /** The option that names the ordering column. */
  public static final String ORDERING = DeltaOptions.SINK_ORDERING_COLUMN.key();

  private static final String STORED_ORDERING = DeltaOptions.STORED_PREFIX + ORDERING;

  private UpsertRules() {}

  /** Returns the ordering column that the table's own properties name. */
  public static @Nullable String ordering(Metadata metadata) {
    return metadata.configuration().get(STORED_ORDERING);
  }

  /** Makes the stored ordering column and merge properties follow a column to its new name. */
  static Metadata renameColumn(Metadata metadata, String from, String to) {
    Metadata renamed = MergeProperties.renameColumn(metadata, from, to);
    return from.equalsIgnoreCase(ordering(metadata))
        ? renamed.withProperty(STORED_ORDERING, to)
        : renamed;
  }

  /** Returns the cause and the remedy, or empty if the table can be written. */
  public static Optional<String> problem(Metadata metadata, @Nullable String ordering) {
    List<String> key = FlinkDeclarations.primaryKey(metadata);
    try {
      MergeColumns.check(metadata, key);
      var unused = JobKey.ordering(MergeSettings.of(metadata), ordering);
    } catch (DeltaException e) {
      return Optional.of(String.valueOf(e.getMessage()));
    }
    if (key.isEmpty()) {
      return Optional.ofNullable(ordering)
          .map(
              column ->
                  "'%s' orders the changes to a key, but there would be no primary key. Give the table a key, or remove the option."
                      .formatted(ORDERING));
    } else if (!TableProperties.DELETION_VECTORS.get(metadata)) {
      return Optional.of(
          "A table with a primary key needs deletion vectors. Keep 'delta.enableDeletionVectors' = 'true', or do without the key.");
    }
    return Stream.concat(
            key.stream().map(column -> problem(metadata, column, "the primary key")),
            Stream.ofNullable(ordering)
                .map(column -> problem(metadata, column, "'" + ORDERING + "'")))
        .flatMap(Optional::stream)
        .findFirst();
  }

  private static Optional<String> problem(Metadata metadata, String column, String user) {
    StructField field = metadata.schema().find(column).orElse(null);
    if (field == null) {
      return Optional.of(
          "Column `%s` is named by %s, but would not be among the stored columns %s. Name one of those."
              .formatted(column, user, metadata.schema().names()));
    }
    if (IdentityColumn.of(field).filter(identity -> !identity.byDefault()).isPresent()) {
      return Optional.of(
          "Column `%s` is named by %s, so each row must bring it, but it is GENERATED ALWAYS AS IDENTITY. Such a column is unique without a key: leave the key out, or name another column."
              .formatted(column, user));
    }
    return new KeyEncoder.Column(column, 0, FlinkTypes.toFlink(field.type(), true)).form() != null
        ? Optional.empty()
        : Optional.of(
            "Column `%s` is named by %s, but is %s. Use a number, string, binary, boolean, date or timestamp column."
                .formatted(column, user, field.type()));
  }
}
