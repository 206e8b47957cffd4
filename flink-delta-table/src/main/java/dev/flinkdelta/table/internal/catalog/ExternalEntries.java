package dev.flinkdelta.table.internal.catalog;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.metastore.Entry;
import dev.flinkdelta.core.internal.protocol.Protocols;
import dev.flinkdelta.core.internal.schema.ClusterBy;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.Types;
import dev.flinkdelta.rows.internal.index.PrimaryKeys;
import dev.flinkdelta.rows.internal.options.DeltaOptions;
import dev.flinkdelta.table.internal.definition.ColumnClause;
import dev.flinkdelta.table.internal.definition.FlinkSchemas;
import dev.flinkdelta.table.internal.definition.UpsertRules;
import dev.flinkdelta.table.internal.option.DeclaredOptions;
import dev.flinkdelta.table.internal.option.ExpiryConsent;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.catalog.ResolvedSchema;

/** Decides what a catalog keeps for a name of a table outside its warehouse. */
final class ExternalEntries {
  private ExternalEntries() {}

  static boolean readsThePast(DeclaredOptions declared) {
    return Stream.of(
            DeltaOptions.VERSION_AS_OF, DeltaOptions.TIMESTAMP_AS_OF, DeltaOptions.READ_CHANGE_FEED)
        .anyMatch(option -> declared.options().containsKey(option.key()));
  }

  /**
   * A name follows the table's schema if it declares that schema or none. Any other declaration is
   * kept as it is, and the source and the sink judge it as they would in any catalog.
   */
  static Entry entryFor(Snapshot existing, ResolvedCatalogTable table, DeclaredOptions declared) {
    Metadata actual = existing.metadata();
    boolean hasColumns = table.getResolvedSchema().getColumnCount() > 0;
    boolean sameProperties = hasProperties(actual, declared.properties());
    if (!readsThePast(declared)
        && !Boolean.parseBoolean(declared.options().get(DeltaOptions.OVERWRITE_SCHEMA.key()))) {
      requireUsable(existing, table.getResolvedSchema(), declared);
    }
    if (ClusterBy.contradicts(declared.properties(), actual)) {
      throw new DeltaException(
          "%s is clustered by %s, not as declared. Leave out CLUSTER BY, and change it with ALTER TABLE."
              .formatted(existing, ClusterBy.columns(actual)));
    }
    if (!hasColumns && !sameProperties) {
      throw new DeltaException(
          existing
              + " has other properties than "
              + declared.properties()
              + ". Leave them out, and"
              + " change them with ALTER TABLE.");
    }
    if (!hasColumns || (sameProperties && declaresTheSame(actual, table, declared))) {
      return new Entry.External(existing.table(), declared.options());
    }
    return declaration(table, existing.table().root(), declared);
  }

  /**
   * Refuses a declaration that does not fit the table. The rules for upserts are checked only if it
   * has an ordering column, because a key alone may be declared just for reading.
   */
  private static void requireUsable(
      Snapshot existing, ResolvedSchema schema, DeclaredOptions declared) {
    DeclaredTypes.requireFit(existing, schema);
    String ordering = declared.options().get(UpsertRules.ORDERING);
    Metadata actual = existing.metadata();
    // With mergeSchema, the first write adds a column that only the declaration has.
    boolean comesLater =
        ordering != null
            && actual.schema().find(ordering).isEmpty()
            && schema.getColumn(ordering).isPresent();
    if (ordering != null && !comesLater) {
      Metadata keyed =
          schema
              .getPrimaryKey()
              .map(key -> PrimaryKeys.with(actual, key.getColumns()))
              .orElse(actual);
      TableCreator.requireWritable(existing.table(), keyed, declared);
    }
  }

  /** Returns the declaration to keep, without its credentials. */
  static Entry.Declared declaration(
      ResolvedCatalogTable table, Location at, DeclaredOptions declared) {
    Map<String, String> options = new TreeMap<>(declared.properties());
    options.putAll(declared.options());
    options.put("connector", "delta");
    options.put(DeltaOptions.TABLE_PATH.key(), at.toString());
    return DefinitionTexts.of(table.copy(ExpiryConsent.store(options)));
  }

  /** Whether a table is empty and has the definition, as CREATE TABLE would have left it. */
  static boolean isWhatCreateMakes(Snapshot table, Metadata wanted) {
    Metadata actual = table.metadata();
    return table.files().toList().isEmpty()
        && withoutComments(wanted).equals(withoutComments(actual))
        && ColumnClause.options(wanted.schema()).equals(ColumnClause.options(actual.schema()))
        && wanted.partitionColumns().equals(actual.partitionColumns())
        && !ClusterBy.contradicts(wanted.configuration(), actual)
        && hasProperties(actual, wanted.configuration());
  }

  private static boolean hasProperties(Metadata actual, Map<String, String> properties) {
    Metadata asked = Protocols.withoutRequests(actual.withConfiguration(properties));
    Map<String, String> present = new TreeMap<>(actual.configuration());
    present.putAll(ColumnClause.options(actual.schema()));
    return present.entrySet().containsAll(asked.configuration().entrySet());
  }

  private static boolean declaresTheSame(
      Metadata actual, ResolvedCatalogTable table, DeclaredOptions declared) {
    if (readsThePast(declared)) {
      return false;
    }
    Metadata wanted;
    try {
      wanted = TableCreator.definition(table, declared);
    } catch (DeltaException notStorable) {
      // A reader may declare more precision than Delta has.
      return false;
    }
    return withoutComments(wanted).equals(withoutComments(actual))
        && (wanted.partitionColumns().isEmpty()
            || wanted.partitionColumns().equals(actual.partitionColumns()));
  }

  private static Schema withoutComments(Metadata metadata) {
    return FlinkSchemas.of(
        metadata.withSchema(
            Types.mapFields(
                metadata.schema(), f -> f.withMetadataText(StructField.COMMENT, null))));
  }
}
