package dev.flinkdelta.sharing.internal.client;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.table.internal.session.FlinkTables;
import java.io.Serializable;
import java.util.Map;
import java.util.regex.Pattern;

/** The name of a shared table. Of its parts, only the share's may hold a dot. */
record SharedName(String share, String schema, String table) implements Serializable {
  private static final Pattern PART = Pattern.compile("[^ /\\p{Cntrl}]{1,255}");

  static SharedName parse(String text) {
    int second = text.lastIndexOf('.');
    int first = text.lastIndexOf('.', second - 1);
    if (first > 0) {
      SharedName name =
          new SharedName(
              text.substring(0, first),
              text.substring(first + 1, second),
              text.substring(second + 1));
      if (name.isValid()) {
        return name;
      }
    }
    throw new DeltaException(
        "'"
            + text
            + "' is not the name of a shared table. Write share.schema.table, without spaces or"
            + " slashes, and name the profile either before a # or in 'profile'.");
  }

  /** Tells whether a server could have a share or schema of this name. */
  static boolean isPart(String name) {
    return PART.matcher(name).matches() && !name.equals(".") && !name.equals("..");
  }

  boolean isValid() {
    return isPart(share) && isPart(schema) && isPart(table) && !(schema + table).contains(".");
  }

  /** Returns the table's route, below the server's endpoint. */
  String route() {
    return "/shares/%s/schemas/%s/tables/%s"
        .formatted(Http.encode(share), Http.encode(schema), Http.encode(table));
  }

  /**
   * Returns a reference that names the table in errors, plans and lineage. It cannot be used to
   * read files.
   */
  TableRef on(Profile server) {
    String host = server.endpoint().getRawAuthority();
    return new TableRef(new Location(FlinkTables.SHARING_CONNECTOR, host, "/" + this), Map.of());
  }

  @Override
  public String toString() {
    return share + "." + schema + "." + table;
  }
}
