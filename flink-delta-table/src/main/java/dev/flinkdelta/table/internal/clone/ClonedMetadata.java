package dev.flinkdelta.table.internal.clone;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.ColumnMappingMode;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.schema.IdentityColumn;
import dev.flinkdelta.core.internal.schema.IdentityMarks;
import dev.flinkdelta.core.internal.schema.MetadataChanges;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.sink.internal.plan.Revisions;
import dev.flinkdelta.table.internal.definition.FlinkDeclarations;
import dev.flinkdelta.table.internal.definition.MaterializedDefinition;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The metadata of a clone: its source's, less what is true of the source alone. */
final class ClonedMetadata {
  private static final String COMMENT = "comment";

  /** How the properties start that tie a table to its catalog, or to the job that fills it. */
  private static final List<String> TIES =
      List.of(
          "io.unitycatalog.tableId",
          "delta.coordinatedCommits.",
          MaterializedDefinition.PROPERTY,
          Revisions.PREFIX);

  private ClonedMetadata() {}

  /**
   * Returns the metadata to commit.
   *
   * @param overrides the properties that the user and the clone's catalog ask for
   * @param replaced the table that the clone replaces, if any
   */
  static Metadata of(
      CloneSource source,
      TableRef target,
      Map<String, String> overrides,
      @Nullable Snapshot replaced) {
    // Values that a job has reserved in either table may be in the other, so no job may go on.
    Metadata original =
        IdentityMarks.map(source.metadata(), (field, column) -> column.inSeries(null));
    Map<String, String> inherited = new HashMap<>(original.configuration());
    // The managed properties name the hidden columns for row ids. Under new names, the ids in the
    // source's files are not read, so they cannot collide with those that the clone gives out.
    TableProperties.MANAGED.stream()
        .filter(managed -> !managed.equals(TableProperties.MAX_COLUMN_ID))
        .forEach(managed -> inherited.remove(managed.key()));
    inherited.keySet().removeIf(key -> TIES.stream().anyMatch(key::startsWith));
    Metadata base = Metadata.create(original.schema(), original.partitionColumns(), inherited);

    Map<String, String> properties = new HashMap<>(inherited);
    overrides.forEach(
        (key, value) -> requireOverridable(target, key, !value.equals(properties.put(key, value))));
    String description = properties.remove(COMMENT);
    String mode = TableProperties.COLUMN_MAPPING_MODE.key();
    if (replaced != null
        && replaced.metadata().columnMappingMode() == ColumnMappingMode.NAME
        && base.columnMappingMode() == ColumnMappingMode.NONE) {
      properties.put(mode, "name");
    }
    Metadata wanted = base.withConfiguration(properties).withDescription(description);
    if (wanted.columnMappingMode() != base.columnMappingMode()) {
      // As a change to an existing table, this keeps the names that the files use.
      Metadata mapped =
          MetadataChanges.prepare(
              target.root(), base, base.withProperty(mode, properties.get(mode)));
      wanted = wanted.withSchema(mapped.schema());
    }
    return replaced == null ? wanted : replacing(replaced, wanted);
  }

  private static Metadata replacing(Snapshot replaced, Metadata wanted) {
    Metadata current = replaced.metadata();
    ColumnMappingMode mode = current.columnMappingMode();
    if (mode != ColumnMappingMode.NONE && mode != wanted.columnMappingMode()) {
      throw new DeltaException(
          "Cannot replace %s by this clone: its 'delta.columnMapping.mode' is not the source's, and cannot change. Drop it first, or clone to another table."
              .formatted(replaced.table()));
    }
    StructType schema =
        IdentityMarks.map(wanted, (field, column) -> withFurtherMark(field, column, current))
            .schema();
    return MetadataChanges.replacement(
            current, wanted, replaced.table().backend().requiredProperties())
        .withSchema(schema)
        .withDescription(
            wanted.description() == null ? current.description() : wanted.description());
  }

  /** An identity column must not hand out a value that either table has handed out. */
  private static IdentityColumn withFurtherMark(
      StructField field, IdentityColumn column, Metadata current) {
    return current
        .schema()
        .find(field.name())
        .flatMap(IdentityColumn::of)
        .filter(old -> old.start() == column.start() && old.step() == column.step())
        .map(old -> column.covering(old.mark()))
        .orElse(column);
  }

  private static void requireOverridable(TableRef target, String key, boolean changes) {
    boolean isAboutRows =
        key.startsWith(TableProperties.CONSTRAINT_PREFIX)
            || key.equals(FlinkDeclarations.PRIMARY_KEY)
            || key.equals(FlinkDeclarations.SCHEMA);
    if (changes && isAboutRows) {
      throw new DeltaException(
          "Cannot create %s with '%s': a clone's rows are not read, so nothing would check them. Leave it out, and use ALTER TABLE afterwards."
              .formatted(target, key));
    }
  }
}
