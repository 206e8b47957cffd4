package dev.flinkdelta.sink.internal.plan;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.schema.IcebergCompat;
import dev.flinkdelta.core.internal.schema.IdentityMarks;
import dev.flinkdelta.core.internal.schema.MetadataChanges;
import dev.flinkdelta.core.internal.schema.TypeWidening;
import dev.flinkdelta.core.internal.types.ArrayType;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.MapType;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StringLimits;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.core.internal.types.Types;
import dev.flinkdelta.sink.internal.state.WriteBasis;
import dev.flinkdelta.sink.internal.state.WriteResult;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/**
 * Compares the table that files were written for with the table as it is now, and adds to it what
 * the writers added. Fields match by physical name, so a rename changes nothing.
 */
public final class SchemaDrift {
  private static final List<String> RULES =
      List.of(StructField.GENERATION_EXPRESSION, StructField.INVARIANTS);

  private final Metadata table;
  private final Metadata written;
  private final boolean grows;
  private final List<String> conflicts = new ArrayList<>();
  private final List<String> stricter = new ArrayList<>();
  private final List<String> dropped = new ArrayList<>();
  private final Metadata union;

  private SchemaDrift(Metadata table, Metadata written, boolean grows) {
    this.table = table;
    this.written = written;
    this.grows = grows;
    this.union = table.equals(written) ? table : unite();
  }

  /** Refuses files that no longer suit the table, while their rows can still be written again. */
  public static void checkBeforeCheckpoint(Snapshot latest, List<WriteResult> results) {
    Metadata metadata = Revisions.newest(latest.metadata(), results);
    for (WriteResult result : results) {
      SchemaDrift drift = of(metadata, result);
      if (result.route() != null
          && Revisions.of(result.basis().metadata()) < Revisions.of(metadata)) {
        // The sink itself has dropped those columns since.
        drift.dropped.clear();
      }
      refuse(
          latest,
          Stream.of(drift.conflicts, drift.stricter, drift.dropped).flatMap(List::stream).toList(),
          "These rows were not checkpointed; when the job restarts, it writes them for the table as it is now");
      metadata = drift.union;
    }
  }

  /**
   * Returns the metadata under which files can be committed.
   *
   * @param recheck reads files whose table has stricter rules now, and returns how a row breaks
   *     them
   */
  public static Metadata metadataToCommit(
      Snapshot latest,
      List<WriteResult> results,
      BiFunction<Metadata, WriteResult, Optional<String>> recheck) {
    Metadata metadata = Revisions.newest(latest.metadata(), results);
    for (WriteResult result : results) {
      SchemaDrift drift = of(metadata, result);
      if (drift.conflicts.isEmpty() && !drift.stricter.isEmpty()) {
        recheck
            .apply(drift.union, result)
            .ifPresent(reason -> drift.conflicts.add("a row is bad now, as " + reason));
      }
      refuse(
          latest, drift.conflicts, "Undo that change, let the job commit, and then make it again");
      metadata = drift.union;
    }
    return metadata;
  }

  /** Returns the metadata under which files can be committed, without checking their rows again. */
  public static Metadata metadataToCommit(Snapshot latest, List<WriteResult> results) {
    return metadataToCommit(latest, results, (rules, result) -> Optional.empty());
  }

  /** Returns a table grown by what another writer means to add, unless the two conflict. */
  public static Optional<Metadata> union(Metadata table, Metadata grown) {
    SchemaDrift drift = new SchemaDrift(table, grown, true);
    return drift.conflicts.isEmpty() ? Optional.of(drift.union) : Optional.empty();
  }

  private static SchemaDrift of(Metadata table, WriteResult result) {
    WriteBasis basis = result.basis();
    SchemaDrift drift =
        new SchemaDrift(table, basis.metadata(), basis.change() != WriteBasis.SchemaChange.NONE);
    IdentityMarks.restarted(basis.metadata().schema(), table.schema())
        .ifPresent(
            name -> drift.conflicts.add("the identity values of `" + name + "` have started anew"));
    return drift;
  }

  private static void refuse(Snapshot latest, List<String> changes, String remedy) {
    if (!changes.isEmpty()) {
      throw new DeltaException(
          "Cannot commit to %s: the table changed after the job wrote its files: %s. %s."
              .formatted(latest, String.join("; ", changes), remedy));
    }
  }

  private Metadata unite() {
    if (!table.id().equals(written.id())) {
      conflicts.add("it was dropped and recreated");
    }
    if (IcebergCompat.isEnabled(table) && !IcebergCompat.isEnabled(written)) {
      conflicts.add("it now needs files that Iceberg can read");
    }
    if (MetadataChanges.turnedMappingOff(written, table)) {
      conflicts.add("column mapping was turned off");
    }
    if (!physicalNames(table.partitionSchema()).equals(physicalNames(written.partitionSchema()))) {
      conflicts.add("it is now partitioned by " + table.partitionColumns());
    }
    table
        .configuration()
        .forEach(
            (key, value) -> {
              if (key.startsWith(TableProperties.CONSTRAINT_PREFIX)
                  && !written.configuration().containsValue(value)) {
                stricter.add("it has the new constraint " + value);
              }
            });

    StructType schema = struct(table.schema(), written.schema(), "");
    if (schema.equals(table.schema())) {
      return table;
    }
    Metadata grown = table.withSchema(StringLimits.carry(table.schema(), schema));
    if (TableProperties.MAX_COLUMN_ID.get(written) > TableProperties.MAX_COLUMN_ID.get(table)) {
      grown =
          grown.withProperty(
              TableProperties.MAX_COLUMN_ID.key(),
              String.valueOf(TableProperties.MAX_COLUMN_ID.get(written)));
    }
    return TableProperties.TYPE_WIDENING.get(written) && !TableProperties.TYPE_WIDENING.isSet(table)
        ? grown.withProperty(TableProperties.TYPE_WIDENING.key(), "true")
        : grown;
  }

  private StructType struct(StructType now, StructType files, String prefix) {
    Map<String, StructField> unmatched = new LinkedHashMap<>();
    files.fields().forEach(field -> unmatched.put(key(field), field));
    List<StructField> fields = new ArrayList<>();
    for (StructField field : now.fields()) {
      fields.add(field(field, Optional.ofNullable(unmatched.remove(key(field))), prefix));
    }
    for (StructField extra : unmatched.values()) {
      String path = "`" + prefix + extra.name() + "`";
      int id = extra.fieldId().orElse(Integer.MAX_VALUE);
      if (Types.allFields(table.schema()).anyMatch(field -> field.fieldId().orElse(0) == id)) {
        conflicts.add("another column took the id of " + path);
      } else if (id <= TableProperties.MAX_COLUMN_ID.get(table)) {
        dropped.add(path + " was dropped");
      } else if (grows
          && now.indexOf(extra.name()) < 0
          && extra.fieldId().isPresent() == isMapped()) {
        fields.add(extra);
      } else {
        conflicts.add(path + " is gone");
      }
    }
    return new StructType(fields);
  }

  private boolean isMapped() {
    return table.schema().field(0).fieldId().isPresent();
  }

  private StructField field(StructField now, Optional<StructField> inFiles, String prefix) {
    String path = prefix + now.name();
    if (!now.nullable() && inFiles.map(StructField::nullable).orElse(true)) {
      stricter.add("`" + path + "` is now NOT NULL");
    }
    for (String rule : RULES) {
      String before = inFiles.map(field -> field.metadata().get(rule)).orElse(null);
      if (now.metadata().containsKey(rule) && !Objects.equals(now.metadata().get(rule), before)) {
        conflicts.add("`" + path + "` has a new " + rule);
      }
    }
    if (inFiles.isEmpty()) {
      return now;
    }
    DataType type = type(now.type(), inFiles.get().type(), path);
    String changes = inFiles.get().metadata().get(StructField.TYPE_CHANGES);
    return type.equals(now.type()) || changes == null
        ? now.withType(type)
        : now.withType(type).withMetadataJson(StructField.TYPE_CHANGES, changes);
  }

  private DataType type(DataType now, DataType files, String path) {
    if (now instanceof StructType a && files instanceof StructType b) {
      return struct(a, b, path + ".");
    } else if (now instanceof ArrayType a && files instanceof ArrayType b) {
      return new ArrayType(
          type(a.elementType(), b.elementType(), path + ".element"), a.containsNull());
    } else if (now instanceof MapType a && files instanceof MapType b) {
      return new MapType(
          type(a.keyType(), b.keyType(), path + ".key"),
          type(a.valueType(), b.valueType(), path + ".value"),
          a.valueContainsNull());
    } else if (grows && now == PrimitiveType.VOID) {
      return files;
    } else if (now.equals(files)
        || files == PrimitiveType.VOID
        || (TypeWidening.isWidening(files, now) && TableProperties.TYPE_WIDENING.get(table))) {
      return now;
    } else if (grows
        && TypeWidening.isWidening(now, files)
        && TableProperties.TYPE_WIDENING.get(
            TableProperties.TYPE_WIDENING.isSet(table) ? table : written)) {
      return files;
    }
    conflicts.add("`" + path + "` is " + now + " in the table but " + files + " in the files");
    return now;
  }

  private static List<String> physicalNames(StructType struct) {
    return struct.fields().stream().map(SchemaDrift::key).toList();
  }

  private static String key(StructField field) {
    return field.physicalName().toLowerCase(Locale.ROOT);
  }
}
