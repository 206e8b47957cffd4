package dev.flinkdelta.e2e.harness;

import dev.flinkdelta.catalogs.testing.UnityServer;
import java.nio.file.Path;
import java.util.List;

/** Delta Kernel. Rows come back as the JSON lines that {@link Spark} gives too. */
public final class Kernel {
  private Kernel() {}

  public static List<String> read(Path table) {
    return read(table, -1);
  }

  public static List<String> read(Path table, long version) {
    return Engines.call("kernel.read", List.of(table.toString(), Long.toString(version)));
  }

  /** Reads a managed table through Kernel's own client for Unity Catalog. */
  public static List<String> read(UnityServer server, String schema, String table) {
    String name = String.join(".", server.catalog(), schema, table);
    return Engines.call("kernel.unity", List.of(server.uri(), UnityServer.TOKEN, name));
  }

  /** Returns the data files that Kernel cannot skip for a comparison such as {@code id >= 5}. */
  public static List<String> filesRead(Path table, String column, String operator, String value) {
    return Engines.call("kernel.files", List.of(table.toString(), column, operator, value));
  }
}
