package dev.flinkdelta.format.internal.encode;

import java.util.concurrent.atomic.AtomicBoolean;

/**
 * What a writer has learnt about one column from its earlier pages and files. It is thread-safe.
 */
final class ColumnHistory {
  /** Whether the last dictionary was dropped for saving no space. */
  final AtomicBoolean dictionaryFailed = new AtomicBoolean();

  final FormatChooser valuePages = new FormatChooser();
  final FormatChooser idPages = new FormatChooser();
  final FormatChooser dictionaryPages = new FormatChooser();
}
