package dev.flinkdelta.sharing.internal.server.files;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.storage.HadoopSettings;
import dev.flinkdelta.core.internal.storage.Location;
import java.io.IOException;
import java.net.URI;
import java.time.Instant;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.s3a.AWSCredentialProviderList;
import org.apache.hadoop.fs.s3a.S3AFileSystem;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Configuration;
import software.amazon.awssdk.services.s3.S3Utilities;

/** A bucket's address, region and credentials, found the way that reading its tables finds them. */
final class S3Bucket {
  private static final Logger LOG = LoggerFactory.getLogger(S3Bucket.class);

  private final S3AFileSystem fs;
  private final AWSCredentialProviderList credentials;
  private final String region;
  private final URI address;

  S3Bucket(TableRef bucket) {
    Location root = bucket.root();
    try {
      fs =
          (S3AFileSystem)
              FileSystem.get(
                  URI.create(root.toUri()), HadoopSettings.of(root.scheme(), bucket.fsOptions()));
      // The file system's configuration has the per-bucket options applied already.
      Configuration options = fs.getConf();
      String endpoint = options.getTrimmed("fs.s3a.endpoint", "");
      boolean global = endpoint.isEmpty() || endpoint.endsWith("s3.amazonaws.com");
      region =
          global && options.getTrimmed("fs.s3a.endpoint.region", "").isEmpty()
              ? fs.getS3AInternals().getBucketLocation()
              : fs.getS3AInternals()
                  .getAmazonS3Client("presigning")
                  .serviceClientConfiguration()
                  .region()
                  .id();
      boolean pathStyle = options.getBoolean("fs.s3a.path.style.access", false);
      S3Utilities.Builder urls =
          S3Utilities.builder()
              .region(Region.of(region))
              .s3Configuration(S3Configuration.builder().pathStyleAccessEnabled(pathStyle).build());
      if (!global) {
        String scheme =
            options.getBoolean("fs.s3a.connection.ssl.enabled", true) ? "https://" : "http://";
        urls.endpoint(URI.create(endpoint.contains("://") ? endpoint : scheme + endpoint));
      }
      String sample = urls.build().getUrl(url -> url.bucket(root.authority()).key("k")).toString();
      address = URI.create(sample.substring(0, sample.length() - "/k".length()));
      credentials = fs.getS3AInternals().shareCredentials("presigning");
    } catch (IOException e) {
      throw new DeltaException(
          "Cannot presign URLs for "
              + root
              + ": "
              + e.getMessage()
              + ". Check 'storage', or set 'presignS3: false'.",
          e);
    }
  }

  S3Signature sign(Instant now, Instant wanted) {
    AwsCredentials current = credentials.resolveCredentials();
    if (current.accessKeyId() == null) {
      throw new DeltaException(
          "Cannot presign URLs for "
              + fs.getUri()
              + " without credentials. Set 'presignS3: false'.");
    }
    return new S3Signature(
        address,
        region,
        current.accessKeyId(),
        current.secretAccessKey(),
        current instanceof AwsSessionCredentials session ? session.sessionToken() : null,
        now,
        // A URL stops working when the temporary credentials that signed it expire.
        current.expirationTime().filter(wanted::isAfter).orElse(wanted));
  }

  void close() {
    try {
      credentials.close();
      fs.close();
    } catch (IOException e) {
      LOG.warn("Cannot close {}.", fs.getUri(), e);
    }
  }
}
