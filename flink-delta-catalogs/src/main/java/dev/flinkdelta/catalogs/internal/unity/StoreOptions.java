package dev.flinkdelta.catalogs.internal.unity;

import static java.util.Objects.requireNonNullElse;

import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.storage.Location;
import io.unitycatalog.client.delta.model.DeltaStorageCredential;
import io.unitycatalog.client.delta.model.DeltaStorageCredentialConfig;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Turns a vended credential into the options of the store's client. */
final class StoreOptions {
  private static final Set<String> CLOUDS = Set.of("s3", "s3a", "abfs", "abfss", "gs");

  private StoreOptions() {}

  /** Tells whether Unity has credentials for a location's kind of store. */
  static boolean areVendedFor(Location table) {
    return CLOUDS.contains(table.scheme());
  }

  /** Returns the credential with the longest prefix that covers the table. */
  static Optional<DeltaStorageCredential> choose(
      Location table, List<DeltaStorageCredential> vended) {
    return vended.stream()
        .filter(one -> covers(UnityTable.parseLocation(one.getPrefix()), table))
        .max(Comparator.comparingInt(one -> one.getPrefix().length()));
  }

  /** The keys name the bucket or account, so that they win over all of the user's settings. */
  static Map<String, String> of(Location table, DeltaStorageCredentialConfig keys) {
    Map<String, String> options = new HashMap<>();
    if (keys.getS3AccessKeyId() != null) {
      String bucket = "fs.s3a.bucket." + table.authority();
      String session = requireNonNullElse(keys.getS3SessionToken(), "");
      options.put(bucket + ".access.key", keys.getS3AccessKeyId());
      options.put(bucket + ".secret.key", requireNonNullElse(keys.getS3SecretAccessKey(), ""));
      options.put(bucket + ".session.token", session);
      options.put(
          bucket + ".aws.credentials.provider",
          session.isEmpty()
              ? "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider"
              : "org.apache.hadoop.fs.s3a.TemporaryAWSCredentialsProvider");
    }
    if (keys.getAzureSasToken() != null) {
      String account = table.authority().substring(table.authority().indexOf('@') + 1);
      options.put("fs.azure.account.auth.type." + account, "SAS");
      options.put("fs.azure.sas.fixed.token." + account, keys.getAzureSasToken());
    }
    if (keys.getGcsOauthToken() != null) {
      options.put("fs.gs.auth.access.token", keys.getGcsOauthToken());
      // To delete, the connector would ask about the bucket and the parent, which are out of reach.
      options.put("fs.gs.hierarchical.namespace.folders.enable", "false");
      options.put("fs.gs.implicit.dir.repair.enable", "false");
    }
    return options;
  }

  /** Returns a table's own options with the vended ones. */
  static Map<String, String> merge(TableRef table, Map<String, String> vended) {
    Map<String, String> all = new HashMap<>(table.fsOptions());
    all.putAll(vended);
    if (table.root().scheme().startsWith("abfs")) {
      // Hadoop would ask the container's root, which a token for one folder may not read.
      all.putIfAbsent("fs.azure.account.hns.enabled", "true");
    }
    return all;
  }

  private static boolean covers(Location prefix, Location table) {
    return prefix.equals(table) || prefix.relativize(table).isPresent();
  }
}
