package dev.flinkdelta.catalogs.internal.hive;

import dev.flinkdelta.catalogs.internal.hivestyle.CatalogClient;
import dev.flinkdelta.catalogs.internal.hivestyle.CatalogServer;
import dev.flinkdelta.catalogs.internal.hivestyle.ColumnLimits;
import java.io.Serializable;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * How to reach a Hive metastore. It is read from Hive's files where the catalog is created, so that
 * a task manager needs none of them.
 *
 * @param uris the servers of one metastore, which are tried in turn
 * @param principal the servers' Kerberos principal, or null if they ask for no login
 * @param tls null for a plain connection
 * @param sendsUser whether a server that asks for no login is told who we are
 */
record HiveServer(
    List<URI> uris,
    Duration timeout,
    @Nullable String principal,
    @Nullable Tls tls,
    boolean framed,
    boolean compact,
    boolean sendsUser)
    implements CatalogServer {
  static final String TYPE = "hive";

  /** The certificates to trust, which are Java's own if the path is empty. */
  record Tls(String trustStore, String password, String storeType) implements Serializable {
    @Override
    public String toString() {
      return trustStore;
    }
  }

  @Override
  public String type() {
    return TYPE;
  }

  /** These hold on every database that a metastore of Hive 2.3 or later may run on. */
  @Override
  public ColumnLimits columnLimits() {
    return new ColumnLimits(128, 2_000, true);
  }

  @Override
  public CatalogClient connect() {
    return new HiveClient(new HiveConnection(this));
  }

  @Override
  public String toString() {
    return "the Hive metastore at "
        + uris.stream().map(URI::toString).collect(Collectors.joining(","));
  }
}
