package dev.flinkdelta.cli.internal.command;

import picocli.CommandLine.Option;

/** Where the tables that have a name live. */
final class WarehouseOption {
  @Option(
      names = {"-w", "--warehouse"},
      paramLabel = "DIR",
      defaultValue = "${env:FLINK_DELTA_WAREHOUSE:-warehouse}",
      description = "The Delta catalog's folder. Default: $$FLINK_DELTA_WAREHOUSE, or ./warehouse.")
  String folder = "";
}
