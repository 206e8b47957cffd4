package dev.flinkdelta.rows.internal.options;

import static dev.flinkdelta.rows.internal.options.OptionList.duration;
import static dev.flinkdelta.rows.internal.options.OptionList.text;

import java.time.Duration;
import java.util.List;
import java.util.Locale;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;

/**
 * The options of watermarks, of finished partitions and of their expiry. The last two have the
 * names that Flink's file system connector and Paimon give them.
 */
public final class TimeOptions {
  static final OptionList OPTIONS = new OptionList();

  /** The clock that says when a partition is done. */
  public enum Trigger {
    PROCESS_TIME,
    PARTITION_TIME;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
  }

  public static final ConfigOption<Boolean> IGNORE_EXPIRY =
      OPTIONS.read(
          ConfigOptions.key("scan.ignore-expiry").booleanType().noDefaultValue(),
          "A stream passes over commits that expire partitions. With `false` they count as deletes. By default, only the change feed shows them.");

  public static final ConfigOption<Boolean> WATERMARK_ENABLED =
      OPTIONS.write(
          ConfigOptions.key("sink.watermark.enabled").booleanType().defaultValue(true),
          "Records the job's watermark, if it has one, in the table.");

  public static final ConfigOption<Duration> WATERMARK_INTERVAL =
      OPTIONS.write(
          duration("sink.watermark.idle-interval", Duration.ofMinutes(1)),
          "How often a watermark that advances without rows gets a commit of its own. Just after rows, that happens sooner.");

  public static final ConfigOption<Duration> WATERMARK_TIMEOUT =
      OPTIONS.write(
          duration("sink.watermark.timeout", Duration.ofMinutes(15)),
          "How long this job holds back the watermark of other writers once it has stopped.");

  public static final ConfigOption<String> WATERMARK_WRITER =
      OPTIONS.write(
          text("sink.watermark.writer-id"),
          "Names the job among the table's writers, so that a run without state carries on the watermark of the run before.");

  public static final ConfigOption<Trigger> COMMIT_TRIGGER =
      OPTIONS.write(
          ConfigOptions.key("sink.partition-commit.trigger")
              .enumType(Trigger.class)
              .defaultValue(Trigger.PROCESS_TIME),
          "With `partition-time`, a partition is done when the table's watermark passes its time plus the delay. With `process-time`, the delay runs from its first commit.");

  public static final ConfigOption<Duration> COMMIT_DELAY =
      OPTIONS.write(
          duration("sink.partition-commit.delay", Duration.ZERO),
          "How long a partition waits to be done, such as `1 d` for daily partitions.");

  public static final ConfigOption<String> COMMIT_ZONE =
      OPTIONS.write(
          ConfigOptions.key("sink.partition-commit.watermark-time-zone")
              .stringType()
              .defaultValue("UTC"),
          "The time zone of the partitions' times, for a watermark on a `TIMESTAMP_LTZ` column.");

  public static final ConfigOption<String> COMMIT_POLICIES =
      OPTIONS.write(
          text("sink.partition-commit.policy.kind"),
          "How a done partition is signalled: any of `success-file`, `custom` and `metastore`, with commas between them. `metastore` only records it in the log.");

  public static final ConfigOption<String> COMMIT_SUCCESS_FILE =
      OPTIONS.write(
          ConfigOptions.key("sink.partition-commit.success-file.name")
              .stringType()
              .defaultValue("_SUCCESS"),
          "The name of the empty file in a done partition's folder.");

  public static final ConfigOption<String> COMMIT_LISTENER =
      OPTIONS.write(
          text("sink.partition-commit.policy.class"),
          "The `PartitionListener` of the policy `custom`.");

  public static final ConfigOption<List<String>> COMMIT_LISTENER_ARGUMENTS =
      OPTIONS.write(
          ConfigOptions.key("sink.partition-commit.policy.class.parameters")
              .stringType()
              .asList()
              .noDefaultValue(),
          "The strings for the listener's constructor, with semicolons between them.");

  public static final ConfigOption<String> TIME_PATTERN =
      OPTIONS.write(
          text("partition.time-extractor.timestamp-pattern")
              .withFallbackKeys("partition.timestamp-pattern"),
          "Makes a partition's time from its values, such as `$dt $hour:00:00`. By default it is the first partition column.");

  public static final ConfigOption<String> TIME_FORMAT =
      OPTIONS.write(
          text("partition.time-extractor.timestamp-formatter")
              .withFallbackKeys("partition.timestamp-formatter"),
          "The format of a partition's time, such as `yyyyMMdd`. By default it is `yyyy-MM-dd`, with or without a time of day.");

  public static final ConfigOption<Duration> EXPIRATION_TIME =
      OPTIONS.write(
          ConfigOptions.key("partition.expiration-time").durationType().noDefaultValue(),
          "A streaming sink and `sys.expire_partitions` remove the partitions whose time is longer ago than this.");

  public static final ConfigOption<Duration> EXPIRATION_INTERVAL =
      OPTIONS.write(
          duration("partition.expiration-check-interval", Duration.ofHours(1)),
          "How often a streaming sink looks for expired partitions.");

  private TimeOptions() {}
}
