package dev.flinkdelta.core.internal.progress;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flinkdelta.core.internal.action.SetTransaction;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.storage.Location;
import java.time.Instant;
import java.util.Optional;
import java.util.UUID;

/**
 * The {@code txn} entry that says that COPY INTO has loaded a file. Its {@code appId} is a hash of
 * the path, and its version is the file's size. Every engine carries such entries into its
 * checkpoints, and they need no table feature.
 */
public final class LoadedFileMark {
  private static final String PREFIX = "flink-copy-";

  /** An entry this young outlives any {@code delta.setTransactionRetentionDuration}. */
  private static final long NEVER_EXPIRES = Instant.parse("9999-01-01T00:00:00Z").toEpochMilli();

  private LoadedFileMark() {}

  public static SetTransaction of(Location file, long size) {
    return new SetTransaction(appId(file), size, NEVER_EXPIRES);
  }

  /** Returns the size that a file had when the table loaded it. */
  public static Optional<Long> loadedSize(Snapshot table, Location file) {
    return table.transaction(appId(file)).map(SetTransaction::version);
  }

  public static boolean isEntry(SetTransaction txn) {
    return txn.appId().startsWith(PREFIX);
  }

  /** Schemes such as {@code s3} and {@code s3a} are names of one store, but {@code gs} is not. */
  private static String appId(Location file) {
    String store = file.scheme().replaceFirst("^(s3)[anp]$|^(abfs|wasb)s$", "$1$2");
    String name = store + "://" + file.authority() + file.path();
    return PREFIX + UUID.nameUUIDFromBytes(name.getBytes(UTF_8));
  }
}
