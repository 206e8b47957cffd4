package dev.flinkdelta.table.internal.catalog;

import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.metastore.Entry;
import dev.flinkdelta.core.internal.metastore.Metastore;
import dev.flinkdelta.core.internal.metastore.Metastores;
import dev.flinkdelta.core.internal.metastore.ObjectName;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.table.internal.option.DeclaredOptions;
import dev.flinkdelta.table.internal.session.PathCatalog;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.table.catalog.ObjectPath;
import org.jspecify.annotations.Nullable;

/** Finds where the names of a catalog lead, and with which credentials. */
final class NameResolver {
  private final String catalog;
  private final Map<String, String> options;
  private final Metastore metastore;

  /** The {@code fs.*} options of single tables. They are never stored, so they last a session. */
  private final Map<Location, Map<String, String>> credentials = new ConcurrentHashMap<>();

  /** The handles that statements name by their paths, which alone could not rebuild them. */
  private final Map<Location, TableRef> remembered = new ConcurrentHashMap<>();

  NameResolver(String catalog, Map<String, String> catalogOptions) {
    this.catalog = catalog;
    this.options = Map.copyOf(catalogOptions);
    this.metastore = Metastores.open(options, this::locate);
  }

  static boolean isPath(ObjectPath name) {
    return name.getDatabaseName().equalsIgnoreCase(PathCatalog.DATABASE);
  }

  static boolean isDelta(Map<String, String> options) {
    return options
        .getOrDefault("connector", DeclaredOptions.CONNECTOR)
        .equalsIgnoreCase(DeclaredOptions.CONNECTOR);
  }

  static ObjectName inMetastore(ObjectPath name) {
    return new ObjectName(name.getDatabaseName(), name.getObjectName());
  }

  /** Returns the name that the catalog has in this session. */
  String catalog() {
    return catalog;
  }

  Metastore metastore() {
    return metastore;
  }

  /** Returns the catalog's options, which may hold secrets. */
  Map<String, String> options() {
    return options;
  }

  /** Returns the handle of a path that the user typed. */
  TableRef locate(Location table) {
    return TableRef.of(table.toString(), options)
        .withFsOptions(credentials.getOrDefault(table, Map.of()));
  }

  /** Returns the handle of the location that a new name is to have, as the metastore reaches it. */
  TableRef locateFor(ObjectPath name, Location table) {
    return isPath(name)
        ? locate(table)
        : metastore.prepareExternal(inMetastore(name), locate(table));
  }

  /** Adds a statement's options to a handle, and keeps them for later statements. */
  TableRef withCredentials(TableRef table, Map<String, String> fsOptions) {
    if (!fsOptions.isEmpty()) {
      credentials.put(table.root(), fsOptions);
    }
    return table.withFsOptions(credentials.getOrDefault(table.root(), Map.of()));
  }

  void remember(TableRef table) {
    remembered.put(table.root(), withCredentials(table, table.fsOptions()));
  }

  /** Tells whether a name, with or without suffixes, stands for anything. */
  boolean exists(ObjectPath name) {
    String base = SuffixedName.parse(name.getObjectName()).base();
    return find(new ObjectPath(name.getDatabaseName(), base)).isPresent()
        || (!base.equals(name.getObjectName()) && find(name).isPresent());
  }

  /** Finds a table or view by its name without suffixes. */
  Optional<ResolvedName> find(ObjectPath path) {
    ObjectName name = inMetastore(path);
    if (!isPath(path)) {
      return metastore.find(name).map(entry -> new ResolvedName(name, entry, tableOf(name, entry)));
    }
    TableRef plain = locate(Location.parse(name.name()));
    TableRef table = remembered.getOrDefault(plain.root(), plain).withFsOptions(plain.fsOptions());
    return table.log().exists()
        ? Optional.of(new ResolvedName(name, null, table))
        : Optional.empty();
  }

  private @Nullable TableRef tableOf(ObjectName name, Entry entry) {
    if (entry instanceof Entry.Declared declared && isDelta(declared.properties())) {
      Location root = DeclaredOptions.locate(declared.properties()).root();
      return metastore.declaredTable(name, locate(root));
    }
    return entry instanceof Entry.Table found ? found.table() : null;
  }
}
