package dev.flinkdelta.rows.internal.options;

import static dev.flinkdelta.rows.internal.options.OptionList.text;

import java.time.Duration;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;

/** The options of a stream that records its progress beside the table. */
public final class ConsumerOptions {
  static final OptionList OPTIONS = new OptionList();

  public static final ConfigOption<String> CONSUMER_ID =
      OPTIONS.read(
          text("consumer-id"),
          "A stream records its progress under this name, and resumes from there without state. VACUUM and log clean-up keep what it has yet to read.");

  public static final ConfigOption<Duration> CONSUMER_EXPIRATION_TIME =
      OPTIONS.read(
          ConfigOptions.key("consumer.expiration-time").durationType().noDefaultValue(),
          "How long a consumer's unread files are kept once its job has stopped. By default, until it is dropped.");

  private ConsumerOptions() {}
}
