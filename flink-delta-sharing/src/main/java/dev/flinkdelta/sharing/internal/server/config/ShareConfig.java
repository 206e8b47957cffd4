package dev.flinkdelta.sharing.internal.server.config;

import java.util.List;
import java.util.Optional;

/** A share, which is the unit of access: a recipient sees all of its tables or none. */
public record ShareConfig(String name, List<Schema> schemas) {
  /** A named group of tables. */
  public record Schema(String name, List<TableConfig> tables) {
    public Optional<TableConfig> table(String wanted) {
      return tables.stream()
          .filter(table -> table.name().table().equalsIgnoreCase(wanted))
          .findFirst();
    }
  }

  public Optional<Schema> schema(String wanted) {
    return schemas.stream().filter(schema -> schema.name().equalsIgnoreCase(wanted)).findFirst();
  }

  public List<TableConfig> tables() {
    return schemas.stream().flatMap(schema -> schema.tables().stream()).toList();
  }
}
