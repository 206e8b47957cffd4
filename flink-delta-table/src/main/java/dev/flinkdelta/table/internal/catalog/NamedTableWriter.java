package dev.flinkdelta.table.internal.catalog;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.metastore.Entry;
import dev.flinkdelta.core.internal.metastore.Metastore;
import dev.flinkdelta.table.internal.option.DeclaredOptions;
import java.util.Map;
import java.util.function.BiConsumer;
import org.apache.flink.table.catalog.ObjectPath;

/** Creates or replaces what a name stands for by a statement's own commit, such as a clone's. */
final class NamedTableWriter {
  private final NameResolver names;
  private final TableCreator creator;

  NamedTableWriter(NameResolver names, TableCreator creator) {
    this.names = names;
    this.creator = creator;
  }

  void write(
      ObjectPath name, DeclaredOptions declared, BiConsumer<TableRef, Map<String, String>> writer) {
    ResolvedName existing = names.find(name).orElse(null);
    NewTable target = creator.target(name, declared, existing);
    writer.accept(target.table(), StoredOptions.properties(target.complete(declared)));
    Metastore metastore = names.metastore();
    if (existing != null && existing.isLink()) {
      metastore.replace(existing.name(), new Entry.External(target.table(), declared.options()));
    } else if (existing == null
        && !NameResolver.isPath(name)
        && !metastore.register(NameResolver.inMetastore(name), target.entry(declared))) {
      throw new DeltaException(
          "Another session has created %s meanwhile. The new table is at %s."
              .formatted(name, target.table()));
    }
  }
}
