package dev.flinkdelta.catalogs.internal.unity;

import dev.flinkdelta.core.DeltaException;
import java.io.Serializable;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;
import java.util.Map;

/**
 * How to reach one catalog of a Unity server. No method's text or error shows a secret.
 *
 * @param login the settings of the client library's token provider, or none for an open server
 * @param vendsCredentials whether the catalog, and not the environment, gives access to the store
 */
record UnitySettings(URI uri, String catalog, Map<String, String> login, boolean vendsCredentials)
    implements Serializable {
  private static final String SERVER = "uri";
  private static final String CATALOG = "catalog";
  private static final String TOKEN = "token";
  private static final String OAUTH_URI = "oauth.uri";
  private static final String CLIENT_ID = "oauth.client-id";
  private static final String CLIENT_SECRET = "oauth.client-secret";
  private static final String SCOPE = "oauth.scope";
  private static final String CREDENTIALS = "credentials.source";

  static final List<String> KEYS =
      List.of(SERVER, CATALOG, TOKEN, OAUTH_URI, CLIENT_ID, CLIENT_SECRET, SCOPE, CREDENTIALS);

  static UnitySettings of(Map<String, String> options) {
    String source = options.getOrDefault(CREDENTIALS, "uc");
    if (!source.equalsIgnoreCase("uc") && !source.equalsIgnoreCase("ambient")) {
      throw invalid(CREDENTIALS, "must be 'uc' or 'ambient'");
    }
    String catalog = required(options, CATALOG);
    if (!UnityClient.isName(catalog)) {
      throw invalid(CATALOG, "must be the name of one catalog, without dots or slashes");
    }
    return new UnitySettings(
        address(options, SERVER), catalog, login(options), source.equalsIgnoreCase("uc"));
  }

  boolean usesOauth() {
    return "oauth".equals(login.get("type"));
  }

  /** Returns a server's text without the secrets that it may have echoed. */
  String redact(String text) {
    String secret = login.get(usesOauth() ? "oauth.clientSecret" : TOKEN);
    return secret == null ? text : text.replace(secret, "******");
  }

  @Override
  public String toString() {
    return "Unity Catalog at " + uri;
  }

  private static Map<String, String> login(Map<String, String> options) {
    if (options.keySet().stream().anyMatch(key -> key.startsWith("oauth."))) {
      if (options.containsKey(TOKEN)) {
        throw invalid(TOKEN, "cannot go with the 'oauth.*' options. Keep one way to sign in");
      }
      return Map.of(
          "type", "oauth",
          "oauth.uri", address(options, OAUTH_URI).toString(),
          "oauth.clientId", required(options, CLIENT_ID),
          "oauth.clientSecret", required(options, CLIENT_SECRET),
          "oauth.scope", options.containsKey(SCOPE) ? required(options, SCOPE) : "all-apis");
    }
    String token = options.getOrDefault(TOKEN, "").strip();
    // The HTTP client would refuse any other character with an error that quotes the token.
    if (!token.matches("\\p{Graph}*")) {
      throw invalid(TOKEN, "holds a space or a character that no token has. Copy it again");
    }
    return token.isEmpty() ? Map.of() : Map.of("type", "static", TOKEN, token);
  }

  private static URI address(Map<String, String> options, String key) {
    String rule = "must be like https://host, with no password and no query";
    URI uri;
    try {
      uri = new URI(required(options, key));
    } catch (URISyntaxException quotesTheText) {
      throw invalid(key, rule);
    }
    if (!String.valueOf(uri.getScheme()).matches("(?i)https?")
        || uri.getHost() == null
        || uri.getUserInfo() != null
        || uri.getQuery() != null
        || uri.getFragment() != null) {
      throw invalid(key, rule);
    }
    return uri;
  }

  private static String required(Map<String, String> options, String key) {
    String value = options.getOrDefault(key, "").strip();
    if (value.isEmpty()) {
      throw invalid(key, "is missing. Set it");
    }
    return value;
  }

  private static DeltaException invalid(String key, String problem) {
    return new DeltaException("The Unity Catalog option '" + key + "' " + problem + ".");
  }
}
