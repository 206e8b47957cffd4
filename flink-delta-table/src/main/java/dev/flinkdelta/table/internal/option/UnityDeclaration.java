package dev.flinkdelta.table.internal.option;

import static java.util.Objects.requireNonNull;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Action;
import dev.flinkdelta.core.internal.log.CommitOutcome;
import dev.flinkdelta.core.internal.log.LogBackend;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.metastore.Entry;
import dev.flinkdelta.core.internal.metastore.Metastore;
import dev.flinkdelta.core.internal.metastore.Metastores;
import dev.flinkdelta.core.internal.metastore.ObjectName;
import dev.flinkdelta.core.internal.metastore.Reservation;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.text.Spelling;
import dev.flinkdelta.core.internal.txn.Transaction;
import dev.flinkdelta.rows.internal.options.ForeignOptions;
import dev.flinkdelta.table.internal.TableSpec;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A table that is declared with the official connector's {@code unitycatalog.*} options, in place
 * of a path. They hold a secret, so they go no further than this class and the table's handle.
 */
public final class UnityDeclaration {
  private static final String PREFIX = "unitycatalog.";
  private static final String TABLE = "unitycatalog.table_name";
  private static final String SHORT_TABLE = "table_name";
  private static final String PARTITIONS = "partitions";
  private static final String WRITE_MODE = "write.mode";
  private static final String TYPE = "type";

  /** The official keys, and those of a catalog of the type {@code unity}. */
  private static final Map<String, String> CATALOG_KEYS =
      Map.of(
          "unitycatalog.endpoint", "uri",
          "unitycatalog.name", "catalog",
          "unitycatalog.token", "token",
          "unitycatalog.oauth.uri", "oauth.uri",
          "unitycatalog.oauth.client_id", "oauth.client-id",
          "unitycatalog.oauth.client_secret", "oauth.client-secret",
          "credentials.source", "credentials.source");

  private final Map<String, String> typed;
  private final Map<String, String> catalogOptions = new HashMap<>();
  private final ObjectName name;

  /** The backend of a name that the catalog does not have. Every use of it says so. */
  private record Absent(String name) implements LogBackend {
    @Override
    public CommitOutcome commit(TableRef table, long version, List<Action> actions) {
      throw error();
    }

    @Override
    public Map<String, String> storageOptions(TableRef table) {
      throw error();
    }

    private DeltaException error() {
      return new DeltaException(
          "Unity Catalog has no table " + name + ". Check the name, or write to it first.");
    }
  }

  private UnityDeclaration(Map<String, String> typed) {
    this.typed = typed;
    List<String> keys = new ArrayList<>(CATALOG_KEYS.keySet());
    keys.add(TABLE);
    typed.forEach(
        (key, value) -> {
          if (CATALOG_KEYS.containsKey(key) || key.startsWith("fs.")) {
            catalogOptions.put(CATALOG_KEYS.getOrDefault(key, key), value);
          } else if (isUnityKey(key) && !key.equals(TABLE)) {
            throw new DeltaException(
                "Unknown option '%s'. %s"
                    .formatted(
                        key, Spelling.suggest(key, keys).orElse("Use one of " + keys + ".")));
          }
        });
    String table = typed.getOrDefault(TABLE, typed.getOrDefault(SHORT_TABLE, ""));
    List<String> parts = new ArrayList<>(List.of(table.replace("`", "").split("\\.", -1)));
    if (parts.size() > 3
        || parts.contains("")
        || !typed.containsKey("unitycatalog.endpoint")
        || DeclaredOptions.pathIn(typed).isPresent()
        || !typed.getOrDefault(TYPE, "unitycatalog").matches("unitycatalog|ucpath")) {
      throw new DeltaException(
          "A table in Unity Catalog needs 'unitycatalog.endpoint' and '%s' = 'catalog.schema.table', and takes no path."
              .formatted(TABLE));
    }
    if (parts.size() == 3) {
      // As in the official connector, a name in three parts wins over 'unitycatalog.name'.
      catalogOptions.put("catalog", parts.remove(0));
    }
    catalogOptions.putIfAbsent("catalog", "main");
    catalogOptions.put(Metastores.TYPE, "unity");
    name =
        new ObjectName(
            parts.size() == 2 ? parts.get(0) : Metastore.DEFAULT_DATABASE,
            parts.get(parts.size() - 1));
  }

  public static Optional<UnityDeclaration> in(Map<String, String> typed) {
    return typed.keySet().stream().anyMatch(UnityDeclaration::isUnityKey)
        ? Optional.of(new UnityDeclaration(typed))
        : Optional.empty();
  }

  static boolean isUnityKey(String key) {
    return key.toLowerCase(Locale.ROOT).startsWith(PREFIX);
  }

  /** Returns any declaration's options without those that lead to a table in Unity Catalog. */
  public static Map<String, String> strip(Map<String, String> typed) {
    Map<String, String> rest = new HashMap<>(typed);
    if (in(typed).isPresent()) {
      rest.keySet().removeAll(CATALOG_KEYS.keySet());
      rest.keySet().removeAll(Set.of(TABLE, SHORT_TABLE, TYPE, PARTITIONS, WRITE_MODE));
    }
    return rest;
  }

  public Optional<TableRef> find() {
    try (Metastore metastore = Metastores.open(catalogOptions)) {
      Entry entry = metastore.find(name).orElse(null);
      if (entry instanceof Entry.Foreign foreign) {
        throw new DeltaException("Cannot use %s: it is %s.".formatted(this, foreign.kind()));
      }
      return entry instanceof Entry.Table found ? Optional.of(found.table()) : Optional.empty();
    }
  }

  /** Returns the table, or a handle that only gives its name, as an INSERT may yet create it. */
  TableRef locate() {
    return find()
        .orElseGet(
            () ->
                new TableRef(
                    new Location("unity", "", "/" + this), Map.of(), new Absent(toString())));
  }

  public Reservation reserve() {
    try (Metastore metastore = Metastores.open(catalogOptions)) {
      return metastore.reserve(name);
    }
  }

  /** Applies the official connector's options for partitions and upserts to a table's use. */
  public TableSpec complete(TableSpec spec, Map<String, String> requiredProperties) {
    List<String> partitions = spec.partitionKeys();
    if (partitions.isEmpty() && !typed.getOrDefault(PARTITIONS, "").isBlank()) {
      partitions =
          Stream.of(requireNonNull(typed.get(PARTITIONS)).split(",", -1))
              .map(String::strip)
              .toList();
    }
    Map<String, String> official = new HashMap<>(typed);
    official.keySet().retainAll(Set.of(PARTITIONS, WRITE_MODE));
    ForeignOptions.check(
        official, new ForeignOptions.Declared(spec.primaryKey(), partitions, null));
    Map<String, String> properties = new HashMap<>(requiredProperties);
    properties.putAll(spec.properties());
    return new TableSpec(
        spec.table(),
        spec.options(),
        spec.schema(),
        partitions,
        spec.comment(),
        properties,
        spec.zone(),
        spec.beforeStaging());
  }

  /** Creates the managed table at its reserved place, unless another session has been quicker. */
  public TableRef create(TableSpec reserved) {
    try (Metastore metastore = Metastores.open(catalogOptions)) {
      if (metastore.find(name).isEmpty()) {
        Transaction.create(reserved.table().log(), reserved.definition())
            .operation("CREATE TABLE", Map.of("isManaged", "true"))
            .commit();
        metastore.register(name, new Entry.Managed(reserved.table()));
      }
    }
    return locate();
  }

  @Override
  public String toString() {
    return catalogOptions.get("catalog") + "." + name;
  }
}
