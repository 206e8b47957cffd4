package dev.flinkdelta.cli.internal.command;

import dev.flinkdelta.cli.internal.output.Console;
import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.text.Quantities;
import dev.flinkdelta.sharing.internal.server.SharingServer;
import dev.flinkdelta.sharing.internal.server.access.Recipient;
import dev.flinkdelta.sharing.internal.server.access.RecipientFile;
import dev.flinkdelta.sharing.internal.server.config.ServerConfig;
import dev.flinkdelta.sharing.internal.server.config.ShareConfig;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "share", description = "Shares tables over the Delta Sharing protocol.")
final class ShareCommand {
  private final Console console;

  ShareCommand(Console console) {
    this.console = console;
  }

  static final class ConfigOption {
    @Option(
        names = {"-c", "--config"},
        paramLabel = "FILE",
        required = true,
        description = "The server's YAML config.")
    Path file = Path.of("");
  }

  static final class TokenOptions {
    @Option(
        names = "--share",
        paramLabel = "SHARE",
        required = true,
        split = ",",
        description = "A share that the recipient sees. Can be repeated.")
    List<String> shares = new ArrayList<>();

    @Option(
        names = "--expires-in",
        paramLabel = "TIME",
        description = "How long the token works, such as '12 hours', or 'never'. Default: 90 days.")
    String life = "90 days";

    @Option(names = "--replace", description = "Ends the token that a recipient of this name has.")
    boolean replace;
  }

  @Command(name = "serve", description = "Runs the server until it is stopped.")
  void serve(@Mixin ConfigOption config) throws InterruptedException {
    try (SharingServer server = SharingServer.start(config.file)) {
      Runtime.getRuntime().addShutdownHook(new Thread(server::close));
      server.warnings().forEach(warning -> console.note("Warning: " + warning));
      console.print("Serving at " + server.endpoint());
      server.join();
    }
  }

  @Command(name = "add-recipient", description = "Prints a profile file with a new token.")
  void addRecipient(
      @Parameters(paramLabel = "NAME") String name,
      @Mixin ConfigOption option,
      @Mixin TokenOptions token)
      throws IOException {
    ServerConfig config = ServerConfig.read(option.file);
    List<String> shares =
        token.shares.stream().map(share -> shareName(config, share)).distinct().toList();
    String endpoint = endpoint(config.address());
    Instant now = Instant.now();
    Instant expires = expiry(token.life, now);
    String secret =
        new RecipientFile(config.recipientsFile()).add(name, shares, expires, token.replace, now);
    console.print(
        Json.object()
            .put("shareCredentialsVersion", 1)
            .put("endpoint", endpoint)
            .put("bearerToken", secret)
            .put("expirationTime", Objects.toString(expires, null))
            .removeNulls()
            .toPrettyString());
    console.checkOutput();
  }

  @Command(
      name = "revoke-recipient",
      aliases = "revoke",
      description = "Ends a recipient's token, also on a running server.")
  void revokeRecipient(@Parameters(paramLabel = "NAME") String name, @Mixin ConfigOption option)
      throws IOException {
    new RecipientFile(ServerConfig.read(option.file).recipientsFile()).revoke(name, Instant.now());
    console.note("The token of '" + name + "' no longer works.");
  }

  @Command(
      name = "list-recipients",
      aliases = "list",
      description = "Prints each recipient's name, state, expiry and shares.")
  void listRecipients(@Mixin ConfigOption option) throws IOException {
    for (Recipient recipient :
        new RecipientFile(ServerConfig.read(option.file).recipientsFile()).read()) {
      console.print(
          String.join(
              "\t",
              recipient.name(),
              recipient.state(Instant.now()),
              Objects.toString(recipient.expires(), "never"),
              String.join(",", recipient.shares())));
    }
    console.checkOutput();
  }

  private static String shareName(ServerConfig config, String typed) {
    return config
        .share(typed)
        .map(ShareConfig::name)
        .orElseThrow(
            () ->
                new DeltaException(
                    "The config has no share '"
                        + typed
                        + "'. Choose from "
                        + config.shares().stream().map(ShareConfig::name).toList()
                        + "."));
  }

  private static String endpoint(ServerConfig.Address address) {
    String url = address.publicUrl();
    if (url == null && (address.port() == 0 || address.host().matches("[0.:\\[\\]]+"))) {
      throw new DeltaException(
          "The config does not say where recipients reach the server. Set 'publicUrl'.");
    }
    return url == null ? address.url(address.port()) : url;
  }

  private static @Nullable Instant expiry(String life, Instant now) {
    if (life.equalsIgnoreCase("never")) {
      return null;
    }
    String problem =
        "--expires-in must be 'never' or a time such as '30 days', from 1 second to 100 years.";
    try {
      Duration duration = Quantities.parseInterval(life);
      if (duration.toSeconds() < 1 || duration.toDays() > 36_525) {
        throw new DeltaException(problem);
      }
      return now.plus(duration).truncatedTo(ChronoUnit.SECONDS);
    } catch (IllegalArgumentException | ArithmeticException e) {
      throw new DeltaException(problem, e);
    }
  }
}
