package dev.flinkdelta.table.internal.source;

import dev.flinkdelta.source.internal.plan.ScanSummary;
import dev.flinkdelta.source.internal.spec.ScanSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/**
 * Adds what each scan skips to the text of a plan. Flink gives a source no place in that text, so
 * the scans report to the thread that asked for the plan.
 */
final class ScanReports {
  private static final ThreadLocal<List<String>> LINES = new ThreadLocal<>();

  private ScanReports() {}

  /** Returns the plan that {@code explain} gives, with a section on its Delta scans. */
  static String appendTo(Supplier<String> explain) {
    List<String> lines = new ArrayList<>();
    LINES.set(lines);
    try {
      String plan = explain.get();
      return lines.isEmpty()
          ? plan
          : plan.stripTrailing() + "\n\n== Delta Scans ==\n" + String.join("\n", lines) + "\n";
    } finally {
      LINES.remove();
    }
  }

  static void planned(ScanSpec scan) {
    if (scan.options().startsWithSnapshot()) {
      report(scan, () -> ScanSummary.of(scan).toString());
    }
  }

  static void answeredFromLog(ScanSpec scan) {
    report(scan, () -> "answered from the log, reads no files");
  }

  private static void report(ScanSpec scan, Supplier<String> text) {
    List<String> lines = LINES.get();
    if (lines != null) {
      lines.add(scan.table() + " at version " + scan.version() + ": " + text.get());
    }
  }
}
