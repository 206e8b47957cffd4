package dev.flinkdelta.cli.internal.output;

/** How rows are printed. */
public enum OutputFormat {
  TABLE,
  JSON
}
