package dev.flinkdelta.sharing.internal.server.config;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.metastore.TableName;
import dev.flinkdelta.core.internal.storage.Location;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the shares, schemas and tables of a config file. */
final class ShareReader {
  private static final Pattern SHARE_NAME =
      Pattern.compile("(?!\\.\\.?$)[^ /\\\\\\p{Cntrl}]{1,255}");
  private static final Pattern OTHER_NAME = Pattern.compile("[^ ./\\\\\\p{Cntrl}]{1,255}");
  private static final Pattern QUOTED = Pattern.compile("'[^']*'|\"[^\"]*\"|`[^`]*`");
  private static final Pattern CLOCK =
      Pattern.compile("(?i)\\b(current_date|current_timestamp)\\b|\\b(now|curdate)\\s*\\(");

  private final YamlValue root;
  private final Map<String, String> storage;
  private final @Nullable Map<String, String> catalog;
  private final Location views;

  ShareReader(YamlValue root, Path defaultViews) {
    this.root = root;
    this.storage = storage(root, Map.of());
    this.catalog = root.find("catalog").map(CatalogOptions::of).orElse(null);
    this.views =
        root.find("viewsLocation").map(ShareReader::location).orElse(Location.of(defaultViews));
  }

  List<ShareConfig> read() {
    List<ShareConfig> shares = new ArrayList<>();
    Set<String> taken = new HashSet<>();
    for (YamlValue share : root.items("shares")) {
      String name = name(share.only("name", "schemas"), SHARE_NAME, taken);
      Set<String> schemas = new HashSet<>();
      shares.add(
          new ShareConfig(
              name,
              share.items("schemas").stream().map(item -> schema(item, name, schemas)).toList()));
    }
    return List.copyOf(shares);
  }

  private ShareConfig.Schema schema(YamlValue schema, String share, Set<String> taken) {
    String name = name(schema.only("name", "tables"), OTHER_NAME, taken);
    Set<String> tables = new HashSet<>();
    return new ShareConfig.Schema(
        name,
        schema.items("tables").stream().map(item -> table(item, share, name, tables)).toList());
  }

  private TableConfig table(YamlValue table, String share, String schema, Set<String> taken) {
    table.only(
        "name",
        "location",
        "catalogTable",
        "id",
        "historyShared",
        "cdfEnabled",
        "startVersion",
        "partitionFilter",
        "view",
        "storage",
        "auxiliaryLocations");
    if (table.find("view").isPresent() && table.find("partitionFilter").isPresent()) {
      throw table
          .required("partitionFilter")
          .mistake("cannot go with 'view'. Put the condition in the view's 'rowFilter'.");
    }
    String id =
        table.optional("id").map(YamlValue::textOrEmpty).filter(t -> !t.isEmpty()).orElse(null);
    return new TableConfig(
        new TableConfig.Name(share, schema, name(table, OTHER_NAME, taken), id),
        table.find("catalogTable").orElseGet(() -> table.required("location")).place(),
        source(table),
        table.items("auxiliaryLocations").stream().map(ShareReader::location).toList(),
        table.flag("historyShared", table.flag("cdfEnabled", false)),
        table.number("startVersion", 0, 0, Long.MAX_VALUE),
        table.find("partitionFilter").map(ShareReader::filter).orElse(null),
        table.find("view").map(this::view).orElse(null));
  }

  private TableSource source(YamlValue table) {
    Map<String, String> fsOptions = storage(table, storage);
    YamlValue name = table.find("catalogTable").orElse(null);
    if (name == null) {
      return TableSource.at(new TableRef(location(table.required("location")), fsOptions));
    } else if (table.find("location").isPresent()) {
      throw name.mistake("cannot go with 'location'. Keep one.");
    } else if (catalog == null) {
      throw name.mistake("needs 'catalog' at the top of the config, with the catalog's options.");
    }
    String text = name.text();
    try {
      return TableSource.named(new TableName(catalog, text, fsOptions));
    } catch (DeltaException e) {
      throw name.mistake("is wrong. " + e.getMessage());
    }
  }

  private TableConfig.View view(YamlValue view) {
    view.only("rowFilter", "columns");
    Optional<YamlValue> listed = view.find("columns");
    List<String> columns = new ArrayList<>();
    for (YamlValue column : listed.map(YamlValue::items).orElse(List.of())) {
      if (columns.stream().anyMatch(column.text()::equalsIgnoreCase)) {
        throw column.mistake("is given twice. Remove one.");
      }
      columns.add(column.text());
    }
    if (listed.isPresent() && columns.isEmpty()) {
      throw listed.get().mistake("is empty. List a column, or leave the key out to share all.");
    }
    return new TableConfig.View(
        listed.orElse(view).place(),
        view.find("rowFilter").map(ShareReader::filter).orElse(null),
        List.copyOf(columns),
        views);
  }

  private static TableConfig.Filter filter(YamlValue value) {
    if (CLOCK.matcher(QUOTED.matcher(value.text()).replaceAll("''")).find()) {
      throw value.mistake(
          "reads the clock, so a version's rows would change with time. Use a fixed date.");
    }
    return new TableConfig.Filter(value.text().strip(), value.place());
  }

  private static String name(YamlValue owner, Pattern allowed, Set<String> taken) {
    YamlValue name = owner.required("name");
    if (!allowed.matcher(name.text()).matches()) {
      throw name.mistake(
          "must have at most 255 characters, and no space, slash or control character. Only a"
              + " share's may have a dot.");
    } else if (!taken.add(name.text().toLowerCase(Locale.ROOT))) {
      throw name.mistake("repeats '" + name.text() + "'; names ignore case. Rename one.");
    }
    return name.text();
  }

  static Location location(YamlValue value) {
    String text = value.text();
    if (!text.matches("(?s)[A-Za-z][A-Za-z0-9+.-]+:/.*")) {
      return Location.of(value.path());
    }
    try {
      return Location.parse(text);
    } catch (DeltaException e) {
      throw value.mistake("is wrong. " + e.getMessage());
    }
  }

  private static Map<String, String> storage(YamlValue owner, Map<String, String> inherited) {
    Map<String, String> options = new HashMap<>(inherited);
    owner
        .optional("storage")
        .map(YamlValue::entries)
        .orElse(Map.of())
        .forEach(
            (key, value) -> {
              if (!key.startsWith("fs.")) {
                throw value.mistake("is not a storage option, which starts with 'fs.'.");
              }
              options.put(key, value.textOrEmpty());
            });
    return options;
  }
}
