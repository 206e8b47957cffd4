package dev.flinkdelta.table.internal.alter;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.TableProperty;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.protocol.Protocols;
import dev.flinkdelta.core.internal.protocol.TableFeature;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.schema.ClusterBy;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.rows.internal.merge.MergeProperties;
import dev.flinkdelta.rows.internal.options.DeltaOptions;
import dev.flinkdelta.rows.internal.options.ForeignOptions;
import dev.flinkdelta.table.internal.definition.FlinkDeclarations;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Sets and unsets a table's properties, some of which stand for its comment or constraints. */
final class PropertyEditor {
  static final String COMMENT = "comment";

  private final TableEditor table;

  PropertyEditor(TableEditor table) {
    this.table = table;
  }

  void set(Map<String, String> typed) {
    Map<String, String> properties = TableProperties.validate(typed);
    Optional.ofNullable(properties.remove(ClusterBy.KEY))
        .map(ColumnPath::parseList)
        .ifPresent(table::clusterBy);
    if (!properties.isEmpty()) {
      table.note("SET TBLPROPERTIES", "properties", Json.write(Json.object(properties)));
    }
    properties.forEach(
        (key, value) -> {
          if (key.equals(COMMENT)) {
            table.update(table.metadata().withDescription(value));
          } else if (key.startsWith(TableProperties.CONSTRAINT_PREFIX)) {
            table.constrain(key.substring(TableProperties.CONSTRAINT_PREFIX.length()), value);
          } else if (key.equals(FlinkDeclarations.PRIMARY_KEY)
              || key.equals(FlinkDeclarations.SCHEMA)
              || key.equals(TableProperties.MAX_COLUMN_ID.key())) {
            throw new DeltaException("'" + key + "' follows the schema. Change that instead.");
          } else if (MergeProperties.meantBy(key).isPresent()) {
            throw new DeltaException(
                "Unknown option '%s'. Did you mean '%s'?"
                    .formatted(key, MergeProperties.meantBy(key).get()));
          } else {
            requireEditable(key, value);
            table.update(table.metadata().withProperty(key, value));
          }
        });
    ForeignOptions.check(
        properties,
        new ForeignOptions.Declared(
            FlinkDeclarations.primaryKey(table.metadata()),
            table.metadata().partitionColumns(),
            table
                .metadata()
                .configuration()
                .get(DeltaOptions.STORED_PREFIX + DeltaOptions.SINK_ORDERING_COLUMN.key())));
  }

  void unset(List<String> keys, boolean ifExists) {
    for (String typed : keys) {
      String key = TableProperties.canonicalKey(typed);
      if (key.equals(ClusterBy.KEY)) {
        table.clusterBy(List.of());
        continue;
      }
      requireEditable(key, null);
      if (key.equals(COMMENT)) {
        table.update(table.metadata().withDescription(null));
      } else if (!ifExists && !table.metadata().configuration().containsKey(key)) {
        throw new DeltaException(
            "It has no property '" + key + "'. SHOW TBLPROPERTIES lists them.");
      }
      table.update(table.metadata().withProperty(key, null));
      table.note("UNSET TBLPROPERTIES", "properties", Json.write(Json.array(keys)));
      table.note("UNSET TBLPROPERTIES", "ifExists", String.valueOf(ifExists));
    }
  }

  /** Refuses to change what the protocol manages. The value is null for a reset. */
  private void requireEditable(String key, @Nullable String value) {
    FillEditor.refuseAsProperty(key);
    String stored = table.metadata().configuration().get(key);
    if (value == null && stored == null && isInProtocol(key)) {
      throw new DeltaException(
          "'"
              + key
              + "' stands for the table's protocol, which only ALTER TABLE ... DROP FEATURE lowers. Use that instead.");
    }
    for (TableProperty<?> managed : TableProperties.MANAGED) {
      if (managed.key().equals(key)
          && !managed
              .text(table.metadata().configuration())
              .equalsIgnoreCase(value == null ? managed.defaultText() : value)) {
        throw new DeltaException(
            "'"
                + key
                + "' is managed by the Delta protocol, and cannot be set or reset. Leave it out.");
      }
    }
  }

  private boolean isInProtocol(String key) {
    return key.startsWith(TableProperties.FEATURE_PREFIX)
        ? TableFeature.named(key.substring(TableProperties.FEATURE_PREFIX.length()))
            .filter(table.snapshot()::supports)
            .isPresent()
        : Protocols.isRequest(key);
  }
}
