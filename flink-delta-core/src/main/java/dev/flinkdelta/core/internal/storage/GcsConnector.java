package dev.flinkdelta.core.internal.storage;

import dev.flinkdelta.core.DeltaException;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.jspecify.annotations.Nullable;

/**
 * What we know of Google's Hadoop connector for {@code gs://}. Users bring it themselves, so its
 * classes go by name here.
 */
final class GcsConnector {
  static final String SCHEME = "gs";

  /** The option that holds an OAuth access token, such as one that a catalog vends. */
  static final String ACCESS_TOKEN = "fs.gs.auth.access.token";

  static final String HOW_TO_INSTALL =
      "Put Google's gcs-connector-4.0.4-shaded.jar (com.google.cloud.bigdataoss:gcs-connector,"
          + " classifier 'shaded') beside the Delta jar in Flink's lib folder. For the flink-delta"
          + " command, name it in FLINK_DELTA_CLASSPATH";

  static final Map<String, String> DEFAULTS =
      Map.of(
          "fs.gs.impl", "com.google.cloud.hadoop.fs.gcs.GoogleHadoopFileSystem",
          // The check costs a request for each parent, which a token for one folder may not read.
          "fs.gs.create.items.conflict.check.enable", "false",
          // We read by position, and want no read-ahead to the file's end.
          "fs.gs.inputstream.fadvise", "RANDOM",
          // A sink has many files open, and by default each would hold 33 MB of the heap.
          "fs.gs.outputstream.buffer.size", "1048576",
          "fs.gs.outputstream.upload.chunk.size", "8388608");

  /** Only releases before 3.0 have this class. They would ignore the token's provider. */
  private static final String OLD_CLASS =
      "com/google/cloud/hadoop/fs/gcs/GoogleHadoopFileSystemBase.class";

  private GcsConnector() {}

  /** Makes the access token, if there is one, come before any other way to sign in. */
  static void useAccessToken(Configuration configuration) {
    String token = configuration.getTrimmed(ACCESS_TOKEN);
    if (token == null) {
      return;
    } else if (!token.matches("\\p{Graph}+")) {
      // The JDK's own complaint about such a header would repeat the token.
      throw new DeltaException(
          "'" + ACCESS_TOKEN + "' is empty or has spaces or line breaks. Give the token alone.");
    } else if (configuration.getResource(OLD_CLASS) != null) {
      throw new DeltaException(
          "'" + ACCESS_TOKEN + "' needs a newer connector for gs://. " + HOW_TO_INSTALL);
    }
    configuration.set("fs.gs.auth.type", "ACCESS_TOKEN_PROVIDER");
    configuration.set(
        "fs.gs.auth.access.token.provider",
        GcsConnector.class.getPackageName() + ".GcsAccessTokenProvider");
  }

  static boolean isPreconditionFailure(Throwable failure) {
    return hasStatus(failure, "412");
  }

  static boolean isRefusal(Throwable failure) {
    return hasStatus(failure, "401") || hasStatus(failure, "403");
  }

  /** Google's exceptions for an HTTP reply begin their message with its status. */
  private static boolean hasStatus(@Nullable Throwable failure, String status) {
    return failure != null
        && ((failure.getClass().getName().matches("com\\.google\\..*ResponseException")
                && String.valueOf(failure.getMessage()).startsWith(status))
            || hasStatus(failure.getCause(), status));
  }
}
