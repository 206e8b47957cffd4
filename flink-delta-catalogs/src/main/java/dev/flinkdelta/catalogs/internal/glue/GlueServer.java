package dev.flinkdelta.catalogs.internal.glue;

import dev.flinkdelta.catalogs.internal.hivestyle.CatalogClient;
import dev.flinkdelta.catalogs.internal.hivestyle.CatalogServer;
import dev.flinkdelta.catalogs.internal.hivestyle.ColumnLimits;
import dev.flinkdelta.core.DeltaException;
import java.net.URI;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.http.apache.ApacheHttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.regions.providers.DefaultAwsRegionProviderChain;
import software.amazon.awssdk.services.glue.GlueClient;
import software.amazon.awssdk.services.glue.GlueClientBuilder;

/**
 * How to reach a Glue Data Catalog.
 *
 * @param endpoint null for the region's own
 * @param catalogId null for the catalog of the caller's account
 * @param keys the catalog's {@code fs.s3a.*} options that hold keys, which serve for Glue too
 */
record GlueServer(
    String region, @Nullable URI endpoint, @Nullable String catalogId, Map<String, String> keys)
    implements CatalogServer {
  static final String TYPE = "glue";
  static final String REGION = "region";
  static final String ENDPOINT = "uri";
  static final String CATALOG_ID = "catalog-id";

  private static final String ACCESS_KEY = "fs.s3a.access.key";
  private static final String SECRET_KEY = "fs.s3a.secret.key";
  private static final String SESSION_TOKEN = "fs.s3a.session.token";
  private static final int ATTEMPTS = 6;
  private static final Duration CALL_TIMEOUT = Duration.ofMinutes(1);

  static GlueServer of(Map<String, String> options) {
    Map<String, String> keys = new HashMap<>(options);
    keys.keySet().retainAll(Set.of(ACCESS_KEY, SECRET_KEY, SESSION_TOKEN));
    keys.values().removeIf(String::isBlank);
    if (!keys.isEmpty() && !keys.keySet().containsAll(Set.of(ACCESS_KEY, SECRET_KEY))) {
      throw new DeltaException(
          "A Glue catalog needs both '%s' and '%s', or neither.".formatted(ACCESS_KEY, SECRET_KEY));
    }
    String endpoint = options.get(ENDPOINT);
    if (endpoint != null && !endpoint.matches("https?://[a-zA-Z0-9.:\\[\\]-]+(/[\\w./-]*)?")) {
      // The text is not repeated, because it may hold a password.
      throw new DeltaException(
          "The Glue catalog's 'uri' must be like https://host:port. Leave it out for the region's own endpoint.");
    }
    String region = options.containsKey(REGION) ? options.get(REGION) : regionOfProcess();
    if (region == null || !region.matches("[a-z0-9-]+")) {
      throw new DeltaException("A Glue catalog needs a 'region', such as 'eu-west-1'.");
    }
    return new GlueServer(
        region, endpoint == null ? null : URI.create(endpoint), options.get(CATALOG_ID), keys);
  }

  private static @Nullable String regionOfProcess() {
    try {
      return new DefaultAwsRegionProviderChain().getRegion().id();
    } catch (SdkException e) {
      return null;
    }
  }

  @Override
  public String type() {
    return TYPE;
  }

  @Override
  public ColumnLimits columnLimits() {
    return new ColumnLimits(255, 131_072, false);
  }

  @Override
  public CatalogClient connect() {
    GlueClientBuilder builder =
        GlueClient.builder()
            .region(Region.of(region))
            .credentialsProvider(credentials())
            // The reaper's thread would keep a finished job's class loader alive.
            .httpClientBuilder(ApacheHttpClient.builder().useIdleConnectionReaper(false))
            .overrideConfiguration(
                client ->
                    client
                        .apiCallTimeout(CALL_TIMEOUT)
                        .retryStrategy(
                            AwsRetryStrategy.standardRetryStrategy().toBuilder()
                                .maxAttempts(ATTEMPTS)
                                .build()));
    if (endpoint != null) {
      builder.endpointOverride(endpoint);
    }
    return new GlueCatalogClient(this, builder.build());
  }

  private AwsCredentialsProvider credentials() {
    if (keys.isEmpty()) {
      // Not the shared instance, because a client closes its provider.
      return DefaultCredentialsProvider.builder().build();
    }
    String token = keys.get(SESSION_TOKEN);
    return StaticCredentialsProvider.create(
        token == null
            ? AwsBasicCredentials.create(keys.get(ACCESS_KEY), keys.get(SECRET_KEY))
            : AwsSessionCredentials.create(keys.get(ACCESS_KEY), keys.get(SECRET_KEY), token));
  }

  @Override
  public String toString() {
    return endpoint == null ? "Glue in " + region : "Glue at " + endpoint;
  }
}
