package dev.flinkdelta.format.internal.encode;

import java.util.concurrent.atomic.AtomicLong;

/**
 * What a writer has learnt about one column from its earlier pages and files. It is thread-safe.
 */
final class ColumnHistory {
  /** For how many more values it is held against a dictionary that the last one saved no space. */
  final AtomicLong doubtsDictionaryFor = new AtomicLong();

  final FormatChooser valuePages = new FormatChooser();
  final FormatChooser idPages = new FormatChooser();
  final FormatChooser dictionaryPages = new FormatChooser();
}
