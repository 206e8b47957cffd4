package dev.flinkdelta.rows.internal.options;

import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;

/** The options for records that bring their own columns, or name their own table. */
public final class RecordOptions {
  static final OptionList OPTIONS = new OptionList();

  public static final ConfigOption<Integer> SINK_MAX_COLUMNS =
      OPTIONS.write(
          ConfigOptions.key("sink.max-columns").intType().defaultValue(1000),
          "How many fields, nested ones too, JSON and Avro records may grow a table to.");
  public static final ConfigOption<Integer> SINK_MAX_NESTING =
      OPTIONS.write(
          ConfigOptions.key("sink.max-nesting").intType().defaultValue(16),
          "How many levels of rows, arrays and maps a JSON or Avro record may bring.");
  public static final ConfigOption<Integer> SINK_MAX_TABLES =
      OPTIONS.write(
          ConfigOptions.key("sink.max-tables").intType().defaultValue(256),
          "How many tables one writer may route records to. For a mirroring sink the default is 4096.");

  private RecordOptions() {}
}
