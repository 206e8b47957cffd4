package dev.flinkdelta.core.internal.metastore;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.storage.FileInfo;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.storage.Storage;
import dev.flinkdelta.core.internal.storage.StoreCalls;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.regex.Pattern;

/**
 * The folders of a catalog, laid out as Spark does: a table of {@code default} is a folder in the
 * root, and another database is the folder {@code name.db}. Names are found in any case.
 */
final class Warehouse {

  private static final String DATABASE_SUFFIX = ".db";
  private static final String DATABASE_FILE = "_flink_database.json";
  private static final String ENTRY_FILE = "_flink_table.json";

  /** No name can lead out of its folder, hide from a listing, or be taken for a suffix. */
  private static final Pattern NAME = Pattern.compile("[\\p{L}\\p{N}_][\\p{L}\\p{N}_ -]{0,127}");

  /** The stores that move a folder in one step. */
  private static final Set<String> ATOMIC_MOVES = Set.of("file", "hdfs", "viewfs");

  private final TableRef root;
  private final Function<Location, TableRef> locator;

  Warehouse(TableRef root, Function<Location, TableRef> locator) {
    this.root = root;
    this.locator = locator;
  }

  Location root() {
    return root.root();
  }

  List<String> databases() {
    List<String> names = new ArrayList<>(List.of(Metastore.DEFAULT_DATABASE));
    for (String folder : folders(root.root())) {
      if (folder.endsWith(DATABASE_SUFFIX)) {
        names.add(folder.substring(0, folder.length() - DATABASE_SUFFIX.length()));
      }
    }
    return names.stream().filter(Warehouse::isValid).distinct().toList();
  }

  Optional<Location> database(String name) {
    if (name.equalsIgnoreCase(Metastore.DEFAULT_DATABASE)) {
      return Optional.of(root.root());
    }
    return isValid(name) ? child(root.root(), name + DATABASE_SUFFIX) : Optional.empty();
  }

  Database describe(Location database) {
    Function<JsonNode, Database> parser =
        json -> new Database(Json.text(json, "comment"), Json.map(json.path("properties")));
    return read(database.child(DATABASE_FILE), parser).orElseGet(() -> parser.apply(Json.object()));
  }

  /** Creates the database, or changes its description. */
  void putDatabase(String name, Database database) {
    Location folder = database(name).orElseGet(() -> newFolder(root.root(), name, DATABASE_SUFFIX));
    ObjectNode json = Json.object().put("comment", database.comment());
    json.set("properties", Json.object(database.properties()));
    Location file = folder.child(DATABASE_FILE);
    StoreCalls.change(file, () -> root.storage().put(file, content(json)));
  }

  /** Whether there is any file in the folder or below it, besides ours that describe a database. */
  boolean holdsFiles(Location folder) {
    return list(folder).stream()
        .anyMatch(f -> f.directory() ? holdsFiles(f.location()) : !f.name().equals(DATABASE_FILE));
  }

  /** Returns the names of the folders that may be tables. */
  List<String> tableFolders(Location database) {
    return folders(database).stream().filter(Warehouse::isValid).toList();
  }

  Optional<Location> existingFolder(Location database, String table) {
    return isValid(table) ? child(database, table) : Optional.empty();
  }

  /** Returns the folder that a table of this name has or will have. */
  Location folderFor(Location database, String table) {
    return existingFolder(database, table).orElseGet(() -> newFolder(database, table, ""));
  }

  Optional<EntryFile> entry(Location folder) {
    return read(folder.child(ENTRY_FILE), json -> EntryFile.fromJson(json, locator));
  }

  /** Claims the name. Returns false if another session has done so. */
  boolean addEntry(Location folder, EntryFile entry) {
    Location file = folder.child(ENTRY_FILE);
    try {
      root.storage().putIfAbsent(file, content(entry.toJson()));
      return true;
    } catch (FileAlreadyExistsException e) {
      return false;
    } catch (IOException e) {
      throw new DeltaException("Cannot write " + file + ": " + e, e);
    }
  }

  void replaceEntry(Location folder, EntryFile entry) {
    Location file = folder.child(ENTRY_FILE);
    StoreCalls.change(file, () -> root.storage().put(file, content(entry.toJson())));
  }

  /** Deletes the entry alone: an outside location may lie in the name's own folder. */
  void deleteEntry(Location folder) {
    Location file = folder.child(ENTRY_FILE);
    StoreCalls.change(file, () -> root.storage().delete(file));
    deleteIfEmpty(folder);
  }

  /** Deletes a folder and all in it. Where the store allows, it vanishes in one step. */
  void delete(Location folder) {
    Location doomed =
        movesAtomically() ? folder.parent().child(".dropped-" + UUID.randomUUID()) : folder;
    if (movesAtomically()) {
      move(folder, doomed);
    }
    StoreCalls.change(doomed, () -> root.storage().deleteRecursively(doomed));
  }

  boolean movesAtomically() {
    return ATOMIC_MOVES.contains(root.root().scheme());
  }

  void move(Location from, Location to) {
    deleteIfEmpty(to);
    StoreCalls.change(from, () -> root.storage().rename(from, to));
  }

  private void deleteIfEmpty(Location folder) {
    if (!holdsFiles(folder)) {
      StoreCalls.change(folder, () -> root.storage().deleteRecursively(folder));
    }
  }

  private static boolean isValid(String name) {
    return NAME.matcher(name).matches();
  }

  private static Location newFolder(Location parent, String name, String suffix) {
    if (!isValid(name)) {
      throw new DeltaException(
          "`"
              + name
              + "` cannot name a table or database in a Delta catalog. Use at most 128 letters,"
              + " digits, underscores, hyphens and spaces.");
    }
    return parent.child(name + suffix);
  }

  private Optional<Location> child(Location parent, String name) {
    Location exact = parent.child(name);
    if (StoreCalls.read(exact, () -> root.storage().stat(exact))
        .filter(FileInfo::directory)
        .isPresent()) {
      return Optional.of(exact);
    }
    return folders(parent).stream().filter(name::equalsIgnoreCase).findFirst().map(parent::child);
  }

  private List<String> folders(Location parent) {
    return list(parent).stream().filter(FileInfo::directory).map(FileInfo::name).toList();
  }

  private List<FileInfo> list(Location folder) {
    return StoreCalls.read(folder, () -> root.storage().list(folder));
  }

  private <T> Optional<T> read(Location file, Function<JsonNode, T> parser) {
    try {
      return Optional.of(parser.apply(Json.MAPPER.readTree(root.storage().readAll(file))));
    } catch (NoSuchFileException e) {
      return Optional.empty();
    } catch (IOException | DeltaException e) {
      throw new DeltaException("Cannot read the catalog's file " + file + ": " + e.getMessage(), e);
    }
  }

  private static Storage.Content content(JsonNode json) {
    return Storage.Content.of(Json.write(json).getBytes(StandardCharsets.UTF_8));
  }
}
