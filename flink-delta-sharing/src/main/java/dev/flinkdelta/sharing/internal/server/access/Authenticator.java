package dev.flinkdelta.sharing.internal.server.access;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.sharing.internal.server.config.ServerConfig;
import dev.flinkdelta.sharing.internal.server.config.ShareConfig;
import dev.flinkdelta.sharing.internal.server.http.ApiException;
import dev.flinkdelta.sharing.internal.server.http.Exchange;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the recipient that a request's bearer token belongs to. A change to the recipients' file
 * takes effect at the next request.
 */
public final class Authenticator {
  /** The name of whoever holds the config's own token. No other recipient can have it. */
  private static final String CONFIG_TOKEN = "(config)";

  private static final String BEARER = "Bearer ";

  private final Path file;
  private final Clock clock;
  private final List<Recipient> builtIn;
  private List<Recipient> known = List.of();
  private @Nullable String loaded;

  public Authenticator(ServerConfig config, Clock clock) {
    this.file = config.recipientsFile();
    this.clock = clock;
    String token = config.bearerToken();
    List<String> all = config.shares().stream().map(ShareConfig::name).toList();
    this.builtIn =
        token == null
            ? List.of()
            : List.of(new Recipient(CONFIG_TOKEN, Hashes.hex(token), all, null, null));
  }

  public Recipient admit(Exchange exchange) {
    String header = exchange.header("Authorization");
    if (!header.regionMatches(true, 0, BEARER, 0, BEARER.length())) {
      throw ApiException.unauthenticated(
          "Send the profile's token as 'Authorization: Bearer TOKEN'.");
    }
    String hash = Hashes.hex(header.substring(BEARER.length()).strip());
    Recipient recipient =
        recipients().stream()
            .filter(candidate -> Hashes.same(candidate.tokenHash(), hash))
            .findFirst()
            .orElseThrow(() -> ApiException.unauthenticated("The bearer token is not valid."));
    exchange.note("recipient", recipient.name());
    Instant now = clock.instant();
    if (!recipient.isActive(now)) {
      throw ApiException.unauthenticated(
          "The bearer token is " + recipient.state(now) + ". Ask the provider for a new profile.");
    }
    return recipient;
  }

  public Optional<Recipient> active(String name) {
    return recipients().stream()
        .filter(recipient -> recipient.name().equals(name) && recipient.isActive(clock.instant()))
        .findFirst();
  }

  /**
   * Returns all recipients. A damaged file is an error, since the unreadable part may revoke a
   * token.
   */
  public synchronized List<Recipient> recipients() {
    String stamp = stamp();
    if (!stamp.equals(loaded)) {
      known = Stream.concat(builtIn.stream(), new RecipientFile(file).read().stream()).toList();
      loaded = stamp;
    }
    return known;
  }

  private String stamp() {
    try {
      BasicFileAttributes now = Files.readAttributes(file, BasicFileAttributes.class);
      return now.fileKey() + " " + now.lastModifiedTime() + " " + now.size();
    } catch (NoSuchFileException e) {
      return "absent";
    } catch (IOException e) {
      throw new DeltaException("Cannot read the recipients in " + file + ": " + e + ".", e);
    }
  }
}
