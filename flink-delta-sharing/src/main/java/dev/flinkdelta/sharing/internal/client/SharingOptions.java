package dev.flinkdelta.sharing.internal.client;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.text.Spelling;
import dev.flinkdelta.rows.internal.options.ConsumerOptions;
import dev.flinkdelta.rows.internal.options.DeltaOptions;
import dev.flinkdelta.rows.internal.options.ValidatedOptions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.Configuration;

/**
 * The WITH clause of a shared table or of a catalog of them, checked and sorted by kind.
 *
 * @param config the options that this class declares
 * @param readOptions those that a read of any Delta table takes
 * @param fsOptions the {@code fs.*} keys, which reach the profile file and hold secrets
 */
record SharingOptions(
    Configuration config, Map<String, String> readOptions, Map<String, String> fsOptions) {

  /** The forms in which a server can describe a table. */
  enum Format {
    DELTA,
    PARQUET
  }

  static final ConfigOption<String> PROFILE =
      text("profile").withDescription("The path or URI of the profile file.");
  static final ConfigOption<String> TABLE =
      text("table")
          .withFallbackKeys("table-path", "path", "table_path")
          .withDescription(
              "`share.schema.table`, or without `profile`, `PROFILE#share.schema.table`. Also"
                  + " spelled `table-path` or `path`. Not for a catalog.");
  static final ConfigOption<String> SHARE =
      text("share")
          .withDescription("A catalog shows only this share, and its schemas as databases.");
  static final ConfigOption<String> DEFAULT_DATABASE =
      text("default-database")
          .withDescription("A catalog's current database. By default, the first that is listed.");
  static final ConfigOption<Format> RESPONSE_FORMAT =
      ConfigOptions.key("responseFormat")
          .enumType(Format.class)
          .defaultValue(Format.DELTA)
          .withDescription(
              "What to ask the server for: `delta` or `parquet`. Either answer is understood.");
  static final ConfigOption<Integer> MAX_RETRIES =
      ConfigOptions.key("sharing.max-retries")
          .intType()
          .defaultValue(8)
          .withDescription("How often a request that failed is sent again.");
  static final ConfigOption<Duration> MIN_BACKOFF =
      ConfigOptions.key("sharing.min-backoff")
          .durationType()
          .defaultValue(Duration.ofMillis(250))
          .withDescription("The first pause between tries. It doubles each time, up to 30 s.");
  static final ConfigOption<Duration> TIMEOUT =
      ConfigOptions.key("sharing.timeout")
          .durationType()
          .defaultValue(Duration.ofMinutes(2))
          .withDescription(
              "How long a server may send nothing before the request counts as failed.");

  static final List<ConfigOption<?>> ALL =
      List.of(
          PROFILE,
          TABLE,
          SHARE,
          DEFAULT_DATABASE,
          RESPONSE_FORMAT,
          MAX_RETRIES,
          MIN_BACKOFF,
          TIMEOUT);

  /** The server is someone else's, so a stream asks it less often than it would look at a log. */
  private static final String UPDATE_CHECK_MILLIS = "1000";

  static SharingOptions ofTable(Map<String, String> typed) {
    SharingOptions options = of(typed, Set.of(SHARE, DEFAULT_DATABASE));
    options.readOptions.putIfAbsent(
        DeltaOptions.UPDATE_CHECK_INTERVAL_MILLIS.key(), UPDATE_CHECK_MILLIS);
    return options;
  }

  static SharingOptions ofCatalog(Map<String, String> typed) {
    return of(typed, Set.of(TABLE));
  }

  private static SharingOptions of(Map<String, String> typed, Set<ConfigOption<?>> excluded) {
    List<ConfigOption<?>> ours = new ArrayList<>(ALL);
    ours.removeAll(excluded);
    List<ConfigOption<?>> known = new ArrayList<>(ours);
    DeltaOptions.all().keySet().stream()
        .filter(option -> DeltaOptions.all().get(option) == DeltaOptions.Scope.READ)
        .forEach(known::add);
    known.add(DeltaOptions.ROW_STORE_SIZE);
    Configuration config = new Configuration();
    Map<String, String> others = new HashMap<>();
    typed.forEach(
        (key, value) -> {
          if (key.startsWith("fs.")) {
            others.put(key, value);
          } else if (!List.of("connector", "type", "property-version").contains(key)) {
            ConfigOption<?> option = find(key, known);
            if (ours.contains(option)) {
              set(config, option, value);
            } else {
              others.put(key, value);
            }
          }
        });
    ValidatedOptions validated = ValidatedOptions.of(others);
    if (validated.config().contains(ConsumerOptions.CONSUMER_ID)
        || validated.config().contains(ConsumerOptions.CONSUMER_EXPIRATION_TIME)) {
      throw new DeltaException(
          "A shared table has no consumers, because a recipient cannot write beside it. Leave out"
              + " 'consumer-id' and 'consumer.expiration-time', and resume from a savepoint.");
    }
    Map<String, String> read = new TreeMap<>(validated.config().toMap());
    return new SharingOptions(config, read, validated.fsOptions());
  }

  SharedName table() {
    String text = required(TABLE, "share.schema.table");
    return SharedName.parse(
        config.contains(PROFILE) ? text : text.substring(text.lastIndexOf('#') + 1));
  }

  /** Reads the profile. */
  Connection connect() {
    String table = config.getOptional(TABLE).orElse("");
    String path =
        !config.contains(PROFILE) && table.contains("#")
            ? table.substring(0, table.lastIndexOf('#'))
            : required(PROFILE, "the path of the profile file that the provider gave you");
    if (path.isBlank() || path.strip().startsWith("{")) {
      throw new DeltaException("A profile is given as the path of its file. Name that file.");
    }
    TableRef file = TableRef.of(path, fsOptions);
    return new Connection(
        file,
        Profile.read(file),
        config.get(RESPONSE_FORMAT),
        config.get(MAX_RETRIES),
        config.get(MIN_BACKOFF),
        config.get(TIMEOUT));
  }

  private String required(ConfigOption<String> option, String value) {
    return config
        .getOptional(option)
        .orElseThrow(
            () ->
                new DeltaException(
                    "The option '" + option.key() + "' is missing. Set it to " + value + "."));
  }

  private static ConfigOption<?> find(String key, List<ConfigOption<?>> known) {
    boolean isPath = ValidatedOptions.find(key).filter(DeltaOptions.TABLE_PATH::equals).isPresent();
    for (ConfigOption<?> option : known) {
      if (option.key().equalsIgnoreCase(isPath ? TABLE.key() : key)) {
        return option;
      }
    }
    List<String> names = known.stream().map(ConfigOption::key).toList();
    throw new DeltaException(
        "Unknown option '"
            + key
            + "' for Delta Sharing. "
            + Spelling.suggest(key, names).orElse("Its options are " + names + "."));
  }

  private static void set(Configuration config, ConfigOption<?> option, String text) {
    if (!config.getString(option.key(), text).equals(text)) {
      throw new DeltaException("The option '" + option.key() + "' is set twice. Keep one.");
    }
    Object value = ValidatedOptions.set(config, option, text);
    if (value instanceof Integer count && count < 0) {
      throw ValidatedOptions.badValue(option, text, "It must be at least 0.");
    } else if (value instanceof Duration time
        && (time.compareTo(Duration.ofMillis(1)) < 0 || time.compareTo(Duration.ofDays(1)) > 0)) {
      throw ValidatedOptions.badValue(option, text, "It must be from 1 ms to 1 d.");
    }
  }

  private static ConfigOption<String> text(String key) {
    return ConfigOptions.key(key).stringType().noDefaultValue();
  }

  @Override
  public String toString() {
    return config + " " + readOptions;
  }
}
