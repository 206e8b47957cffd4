package dev.flinkdelta.table.internal.catalog;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.metastore.Entry;
import dev.flinkdelta.core.internal.metastore.Metastore;
import dev.flinkdelta.rows.internal.options.ValidatedOptions;
import dev.flinkdelta.table.internal.alter.FlinkChanges;
import dev.flinkdelta.table.internal.alter.TableEditor;
import dev.flinkdelta.table.internal.definition.UpsertRules;
import dev.flinkdelta.table.internal.option.DeclaredOptions;
import dev.flinkdelta.table.internal.option.ExpiryConsent;
import dev.flinkdelta.table.internal.session.Session;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.catalog.ResolvedCatalogView;
import org.apache.flink.table.catalog.TableChange;

/** Drops, renames and alters what the names of a catalog stand for. */
final class TableChanger {
  private final Metastore metastore;
  private final NameResolver names;
  private final Session session;

  TableChanger(NameResolver names, Session session) {
    this.metastore = names.metastore();
    this.names = names;
    this.session = session;
  }

  void drop(ResolvedName placement) {
    if (placement.entry() == null) {
      throw new DeltaException(
          "DROP never removes a table outside the warehouse. Delete "
              + placement.table()
              + " yourself, or empty it with TRUNCATE TABLE.");
    }
    metastore.drop(placement.name());
  }

  /** Returns false if the new name is taken. */
  boolean rename(ResolvedName placement, ObjectPath name) {
    if (NameResolver.isPath(name)) {
      throw new DeltaException("A path is not a name. Move " + placement.table() + " yourself.");
    }
    return metastore.rename(placement.name(), name.getObjectName());
  }

  /** Moves a name and no files. As in Spark, both tables must have the same columns. */
  void relocate(ResolvedName placement, TableRef to) {
    if (!(placement.entry() instanceof Entry.External link)) {
      throw new DeltaException(
          "Cannot set the location of %s: only a name that was created with LOCATION, and without columns of its own, can lead elsewhere. Create such a name for %s."
              .formatted(placement.name().name(), to));
    }
    Metadata now = to.log().latest().metadata();
    // The old folder is gone if the table was moved.
    Metadata before = link.table().log().latestIfExists().map(Snapshot::metadata).orElse(now);
    if (!columns(before).equals(columns(now))) {
      throw new DeltaException(
          "Cannot set the location of %s: it has %s, but the table at %s has %s. Drop the name, and create it again with the new LOCATION."
              .formatted(placement.name(), columns(before), to, columns(now)));
    }
    metastore.replace(placement.name(), new Entry.External(to, link.options()));
  }

  private static String columns(Metadata metadata) {
    return "the columns "
        + metadata.schema().fields()
        + " and the partitions "
        + metadata.partitionColumns();
  }

  void alter(ResolvedName placement, CatalogBaseTable changed, List<TableChange> changes) {
    TableRef table = placement.table();
    if (changed instanceof ResolvedCatalogView view && placement.entry() instanceof Entry.View) {
      metastore.replace(placement.name(), DefinitionTexts.of(view, names.catalog()));
    } else if (!(changed instanceof ResolvedCatalogTable declaration)
        || (table != null && changes.isEmpty())) {
      throw new DeltaException("Change " + placement.name() + " with ALTER TABLE.");
    } else if (table == null) {
      metastore.replace(placement.name(), DefinitionTexts.of(declaration));
    } else {
      alterDelta(placement, table, declaration, changes);
    }
  }

  /** Options go where {@link StoredOptions} keeps them, and all else into the table's log. */
  private void alterDelta(
      ResolvedName placement,
      TableRef table,
      ResolvedCatalogTable changed,
      List<TableChange> changes) {
    Map<String, String> set = new HashMap<>();
    List<String> resetOptions = new ArrayList<>();
    List<String> unset = new ArrayList<>();
    List<TableChange> schemaChanges = new ArrayList<>();
    for (TableChange change : changes) {
      if (change instanceof TableChange.SetOption option) {
        set.put(option.getKey(), option.getValue());
      } else if (change instanceof TableChange.ResetOption option) {
        ValidatedOptions.find(option.getKey())
            .ifPresentOrElse(
                known -> resetOptions.add(known.key()), () -> unset.add(option.getKey()));
      } else {
        schemaChanges.add(change);
      }
    }
    DeclaredOptions declared = DeclaredOptions.withOwnProperties(set);
    if (declared.path() != null || !NameResolver.isDelta(set)) {
      throw new DeltaException(
          "The location and connector of " + table + " cannot change. Create another table.");
    }
    Map<String, String> properties = new TreeMap<>(declared.properties());
    if (!placement.isLink()) {
      properties.putAll(StoredOptions.properties(declared));
      resetOptions.forEach(option -> unset.add(StoredOptions.PREFIX + option));
    }
    if (declared.options().containsKey(ExpiryConsent.KEY)
        || resetOptions.contains(ExpiryConsent.KEY)) {
      // The plain property that 0.1.0 left would now be misleading.
      unset.add(ExpiryConsent.KEY);
    }
    boolean ownSchema = placement.entry() instanceof Entry.Declared;
    if (ownSchema && schemaChanges.stream().anyMatch(FlinkChanges::touchesStoredColumn)) {
      throw TableEditor.declaresOwnColumns(placement.name().name(), table);
    }
    Map<String, String> before =
        placement.entry() instanceof Entry.External link ? link.options() : Map.of();
    Map<String, String> options = linkOptions(before, resetOptions, declared, schemaChanges);
    TableEditor.alter(
        session,
        names.withCredentials(table, declared.fsOptions()),
        editor -> {
          editor.setProperties(properties);
          editor.unsetProperties(unset, true);
          if (!ownSchema && !schemaChanges.isEmpty()) {
            FlinkChanges.apply(editor, schemaChanges, changed.getResolvedSchema());
          }
          if (placement.entry() instanceof Entry.External) {
            editor.requireWritable(
                before.get(UpsertRules.ORDERING), options.get(UpsertRules.ORDERING));
            editor.requirePartitionRules(before, options);
          }
        });
    if (placement.entry() instanceof Entry.External) {
      metastore.replace(placement.name(), new Entry.External(table, options));
    } else if (ownSchema) {
      DeclaredOptions all = DeclaredOptions.withOwnProperties(changed.getOptions());
      metastore.replace(placement.name(), ExternalEntries.declaration(changed, table.root(), all));
    }
  }

  /** Returns the options of a link after the changes. Its ordering column follows a rename. */
  private static Map<String, String> linkOptions(
      Map<String, String> before,
      List<String> reset,
      DeclaredOptions set,
      List<TableChange> changes) {
    Map<String, String> options = new TreeMap<>(before);
    options.keySet().removeAll(reset);
    options.putAll(set.options());
    for (TableChange change : changes) {
      if (change instanceof TableChange.ModifyColumnName rename
          && rename.getOldColumnName().equalsIgnoreCase(options.get(UpsertRules.ORDERING))) {
        options.put(UpsertRules.ORDERING, rename.getNewColumnName());
      }
    }
    return options;
  }
}
