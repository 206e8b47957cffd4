package dev.flinkdelta.table.internal.system;

import java.util.Map;
import java.util.Optional;

/** The system tables, by the name after the dollar sign. A new one is one more line. */
public final class SystemTables {
  private static final Map<String, SystemTable> ALL =
      Map.of(
          "consumers", new ConsumersTable(),
          "detail", new DetailTable(),
          "files", new FilesTable(),
          "history", new HistoryTable(Long.MAX_VALUE),
          "partitions", new PartitionsTable());

  private SystemTables() {}

  public static Optional<SystemTable> find(String name) {
    return Optional.ofNullable(ALL.get(name));
  }
}
