package dev.flinkdelta.rows.internal.partition;

import static dev.flinkdelta.rows.internal.options.TimeOptions.COMMIT_DELAY;
import static dev.flinkdelta.rows.internal.options.TimeOptions.COMMIT_LISTENER;
import static dev.flinkdelta.rows.internal.options.TimeOptions.COMMIT_LISTENER_ARGUMENTS;
import static dev.flinkdelta.rows.internal.options.TimeOptions.COMMIT_POLICIES;
import static dev.flinkdelta.rows.internal.options.TimeOptions.COMMIT_SUCCESS_FILE;
import static dev.flinkdelta.rows.internal.options.TimeOptions.COMMIT_TRIGGER;
import static dev.flinkdelta.rows.internal.options.TimeOptions.COMMIT_ZONE;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.ChangeFile;
import dev.flinkdelta.core.internal.log.DeltaLog;
import dev.flinkdelta.rows.internal.options.TimeOptions;
import dev.flinkdelta.rows.internal.options.ValidatedOptions;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.jspecify.annotations.Nullable;

/**
 * When a partition is done and who is told: the options {@code sink.partition-commit.*}, checked.
 *
 * @param byWatermark whether the delay runs on the table's watermark, rather than on the clock
 * @param zone that of the partitions' times
 */
public record PartitionCommitPolicy(
    boolean byWatermark,
    Duration delay,
    ZoneId zone,
    @Nullable String successFile,
    @Nullable String listenerClass,
    List<String> listenerArguments) {
  private static final String SUCCESS_FILE = "success-file";
  private static final String CUSTOM = "custom";

  /** Returns empty if the options do not ask for it. */
  public static Optional<PartitionCommitPolicy> of(Configuration options) {
    if (options.keySet().stream().noneMatch(key -> key.startsWith("sink.partition-commit."))) {
      return Optional.empty();
    }
    List<String> kinds = kinds(options);
    boolean custom = kinds.contains(CUSTOM);
    if (custom != options.contains(COMMIT_LISTENER)
        || (!custom && options.contains(COMMIT_LISTENER_ARGUMENTS))) {
      throw new DeltaException(
          "A listener needs both `custom` in '%s' and a class in '%s'. Set both, or neither."
              .formatted(COMMIT_POLICIES.key(), COMMIT_LISTENER.key()));
    } else if (options.contains(COMMIT_SUCCESS_FILE) && !kinds.contains(SUCCESS_FILE)) {
      throw new DeltaException(
          "'%s' needs `success-file` in '%s'. Add that, or leave the name out."
              .formatted(COMMIT_SUCCESS_FILE.key(), COMMIT_POLICIES.key()));
    }
    return Optional.of(
        new PartitionCommitPolicy(
            options.get(COMMIT_TRIGGER) == TimeOptions.Trigger.PARTITION_TIME,
            options.get(COMMIT_DELAY),
            zone(options.get(COMMIT_ZONE)),
            kinds.contains(SUCCESS_FILE) ? hidden(options.get(COMMIT_SUCCESS_FILE)) : null,
            options.get(COMMIT_LISTENER),
            options.getOptional(COMMIT_LISTENER_ARGUMENTS).orElse(List.of())));
  }

  private static List<String> kinds(Configuration options) {
    String text = options.getOptional(COMMIT_POLICIES).orElse("metastore");
    List<String> kinds =
        Stream.of(text.toLowerCase(Locale.ROOT).split(",", -1)).map(String::strip).toList();
    if (!Set.of(SUCCESS_FILE, CUSTOM, "metastore").containsAll(kinds)) {
      throw ValidatedOptions.badValue(
          COMMIT_POLICIES, text, "Choose from success-file, custom and metastore.");
    }
    return kinds;
  }

  private static ZoneId zone(String name) {
    try {
      return ZoneId.of(name);
    } catch (DateTimeException e) {
      throw ValidatedOptions.badValue(COMMIT_ZONE, name, "Give a zone such as Asia/Shanghai.");
    }
  }

  private static String hidden(String name) {
    if (!name.matches("[_.][\\w.-]{0,99}\\w")
        || Stream.of(DeltaLog.FOLDER, ChangeFile.FOLDER).anyMatch(name::equalsIgnoreCase)) {
      throw ValidatedOptions.badValue(
          COMMIT_SUCCESS_FILE,
          name,
          "Give a plain name that starts with _ or a dot, such as _DONE. VACUUM deletes any other.");
    }
    return name;
  }
}
