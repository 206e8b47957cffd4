package dev.flinkdelta.sharing.internal.server.config;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A sharing server's config file: the reference server's keys, and ours.
 *
 * @param bearerToken a token that sees every share
 * @param presign whether files on S3 get URLs of S3 rather than of this server
 * @param auditLog null for standard error
 */
public record ServerConfig(
    Address address,
    List<ShareConfig> shares,
    @Nullable String bearerToken,
    Path recipientsFile,
    Limits limits,
    boolean presign,
    @Nullable Path auditLog,
    @Nullable Path signingKeyFile) {

  /**
   * Where the server listens.
   *
   * @param prefix empty, or a path with a slash at its start and none at its end
   * @param publicUrl the endpoint as recipients reach it, prefix included
   */
  public record Address(
      String host, int port, String prefix, @Nullable String publicUrl, @Nullable Ssl ssl) {

    /** Returns the endpoint on the server's own host and a given port. */
    public String url(int boundPort) {
      String name = host.contains(":") && !host.startsWith("[") ? "[" + host + "]" : host;
      return (ssl == null ? "http://" : "https://") + name + ":" + boundPort + prefix;
    }
  }

  /** PEM files, or none for a self-signed certificate. */
  public record Ssl(
      String place, @Nullable Path certificate, @Nullable Path key, @Nullable Path password) {}

  /** How long things last, and how much work a query may ask for. */
  public record Limits(
      Duration urlLife,
      Duration pageTokenLife,
      Duration refreshTokenLife,
      Duration idleTimeout,
      int pageSize,
      int cachedLists,
      boolean sqlHints,
      boolean jsonHints) {}

  /** Reads a file, or fails with the line of its first mistake. */
  public static ServerConfig read(Path file) {
    return new ConfigReader(file).read();
  }

  public Optional<ShareConfig> share(String name) {
    return shares.stream().filter(share -> share.name().equalsIgnoreCase(name)).findFirst();
  }

  public List<TableConfig> tables() {
    return shares.stream().flatMap(share -> share.tables().stream()).toList();
  }

  /** Leaves out the bearer token, so that it cannot reach a log. */
  @Override
  public String toString() {
    return address.url(address.port());
  }
}
