package dev.flinkdelta.catalogs.internal.unity;

import static java.util.Objects.requireNonNullElse;

import dev.flinkdelta.core.internal.log.Deadline;
import io.unitycatalog.client.auth.TokenProvider;
import java.net.http.HttpRequest;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Supplies the bearer token. The library renews an OAuth token shortly before it expires. */
final class UnityLogin {
  private final UnitySettings settings;
  private final Duration patience;
  private volatile @Nullable TokenProvider provider;
  private volatile String token = "";

  UnityLogin(UnitySettings settings, Duration patience) {
    this.settings = settings;
    this.patience = patience;
    forget();
  }

  /** Drops a token that the server has refused before its time. */
  void forget() {
    provider = settings.login().isEmpty() ? null : TokenProvider.create(settings.login());
  }

  /** Fetches a token if none is valid. */
  void refresh() throws UnityException {
    TokenProvider current = provider;
    try {
      token = current == null ? "" : tokenOf(current);
    } catch (ExecutionException | InterruptedException | TimeoutException e) {
      Throwable failure = requireNonNullElse(e.getCause(), e);
      Throwable cause = requireNonNullElse(failure.getCause(), failure);
      if (cause instanceof InterruptedException) {
        Thread.currentThread().interrupt();
      }
      // Only the status is taken from the library's text, which quotes the reply.
      Matcher status = Pattern.compile("HTTP status: (\\d{3})").matcher(cause.toString());
      boolean answered = status.find();
      // The request that needed the token was not sent, so it counts as refused or as throttled.
      throw new UnityException(
          "Cannot sign in to %s: %s gave no token (%s). Check the 'oauth.*' options"
              .formatted(
                  settings,
                  settings.login().get("oauth.uri"),
                  answered ? "status " + status.group(1) : cause.getClass().getSimpleName()),
          answered && status.group(1).matches("40[0-4]") ? 403 : 429,
          "");
    }
  }

  /** The library waits for a token without limit, so a silent server would stall every commit. */
  private String tokenOf(TokenProvider current)
      throws ExecutionException, InterruptedException, TimeoutException {
    return settings.usesOauth()
        ? Deadline.inThread("delta-unity-login", patience, current::accessToken)
        : current.accessToken();
  }

  void sign(HttpRequest.Builder request) {
    String current = token;
    if (!current.isEmpty()) {
      request.header("Authorization", "Bearer " + current);
    }
  }

  String redact(String text) {
    String current = token;
    return settings.redact(current.isEmpty() ? text : text.replace(current, "******"));
  }
}
