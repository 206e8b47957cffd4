package dev.flinkdelta.rows.internal.options;

import static dev.flinkdelta.rows.internal.options.OptionList.duration;
import static dev.flinkdelta.rows.internal.options.OptionList.size;
import static dev.flinkdelta.rows.internal.options.OptionList.text;

import java.time.Duration;
import java.util.List;
import java.util.Locale;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.MemorySize;

/** The options of a sink that mirrors the tables of a database. */
public final class MirrorOptions {
  static final OptionList OPTIONS = new OptionList();

  /** What the text of a record holds. */
  public enum Records {
    JSON,
    DEBEZIUM_JSON;

    @Override
    public String toString() {
      return spell(this);
    }
  }

  /** What the sink does with a change that the database states. */
  public enum Policy {
    FOLLOW,
    IGNORE,
    FAIL
  }

  /** What the sink does with a change that it cannot follow. */
  public enum Refusal {
    IGNORE,
    FAIL
  }

  /** What becomes of a transaction that cannot be held until its end. */
  public enum Overflow {
    LET_THROUGH,
    FAIL;

    @Override
    public String toString() {
      return spell(this);
    }
  }

  /** How Debezium spells a decimal. */
  public enum Decimals {
    PRECISE,
    STRING
  }

  public static final ConfigOption<Records> RECORDS =
      OPTIONS.write(
          ConfigOptions.key("sink.records").enumType(Records.class).noDefaultValue(),
          "In SQL, makes the column `record` a record with a schema of its own: `json` for one table, or `debezium-json` for a warehouse.");

  public static final ConfigOption<String> INCLUDE =
      OPTIONS.write(
          text("sink.tables.include"), "A regular expression for the only tables to mirror.");

  public static final ConfigOption<String> EXCLUDE =
      OPTIONS.write(text("sink.tables.exclude"), "A regular expression for tables not to mirror.");

  public static final ConfigOption<String> RENAME =
      OPTIONS.write(
          text("sink.tables.rename"), "Other names for mirrored tables: `pattern=db.table;…`.");

  public static final ConfigOption<String> MERGE =
      OPTIONS.write(
          text("sink.tables.merge"), "Shards to mirror into one table: `pattern=db.table;…`.");

  public static final ConfigOption<String> PRIMARY_KEY =
      OPTIONS.write(
          text("sink.tables.primary-key"),
          "The keys of tables for records that bring their own schema or name: `pattern=column,column;…`.");

  public static final ConfigOption<String> PARTITION_BY =
      OPTIONS.write(
          text("sink.tables.partition-by"),
          "The partition columns of such tables, when they are created: `pattern=column,column;…`.");

  public static final ConfigOption<Policy> ON_RENAME_COLUMN =
      policy("sink.on-rename-column", "renames a column");

  public static final ConfigOption<Policy> ON_DROP_COLUMN =
      policy("sink.on-drop-column", "drops a column");

  public static final ConfigOption<Policy> ON_TRUNCATE =
      policy("sink.on-truncate", "truncates a table");

  public static final ConfigOption<Policy> ON_DROP_TABLE =
      policy("sink.on-drop-table", "drops a table");

  public static final ConfigOption<Refusal> ON_RENAME_TABLE =
      OPTIONS.write(
          ConfigOptions.key("sink.on-rename-table")
              .enumType(Refusal.class)
              .defaultValue(Refusal.FAIL),
          "Whether to `ignore` it or `fail` when a renamed table's rows would go to another table.");

  public static final ConfigOption<MemorySize> TRANSACTION_MAX_SIZE =
      OPTIONS.write(
          size("sink.transaction.max-size").defaultValue(MemorySize.ofMebiBytes(64)),
          "How much the changes may take that wait for the ends of their transactions.");

  public static final ConfigOption<Duration> TRANSACTION_TIMEOUT =
      OPTIONS.write(
          duration("sink.transaction.timeout", Duration.ofMinutes(10)),
          "How long a transaction may wait for a missing event or mark.");

  public static final ConfigOption<Overflow> TRANSACTION_ON_OVERFLOW =
      OPTIONS.write(
          ConfigOptions.key("sink.transaction.on-overflow")
              .enumType(Overflow.class)
              .defaultValue(Overflow.LET_THROUGH),
          "Whether to `let-through` a transaction that is past one of those limits, or to `fail`.");

  public static final ConfigOption<Boolean> CUTS =
      OPTIONS.write(
          ConfigOptions.key("sink.cuts").booleanType().defaultValue(true),
          "Whether a mirroring sink records the version of every table after each checkpoint.");

  public static final ConfigOption<Duration> CUTS_RETENTION =
      OPTIONS.write(
          duration("sink.cuts.retention", Duration.ofDays(7)), "How long a cut is kept at least.");

  public static final ConfigOption<Decimals> DEBEZIUM_DECIMALS =
      OPTIONS.write(
          ConfigOptions.key("sink.debezium.decimal-handling-mode")
              .enumType(Decimals.class)
              .noDefaultValue(),
          "`precise` or `string`, as in Debezium. Only a record without a schema may need it.");

  private MirrorOptions() {}

  public static List<ConfigOption<?>> all() {
    return List.copyOf(OptionList.join(OPTIONS).keySet());
  }

  private static ConfigOption<Policy> policy(String key, String event) {
    return OPTIONS.write(
        ConfigOptions.key(key).enumType(Policy.class).defaultValue(Policy.FOLLOW),
        "Whether to `follow`, `ignore` or `fail` when the mirrored database " + event + ".");
  }

  private static String spell(Enum<?> value) {
    return value.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
