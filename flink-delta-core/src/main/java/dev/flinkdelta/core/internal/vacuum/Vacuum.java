package dev.flinkdelta.core.internal.vacuum;

import dev.flinkdelta.core.internal.log.DeltaLog;
import dev.flinkdelta.core.internal.storage.FileInfo;
import dev.flinkdelta.core.internal.txn.Transaction;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Deletes the files that no version within the retention needs, and notes that in the history. */
public final class Vacuum {
  private Vacuum() {}

  /**
   * Vacuums with the table's own retention in the calling thread, which holds every file's name.
   * Makes no commit if there was nothing to delete.
   */
  public static VacuumReport run(DeltaLog log) throws IOException {
    VacuumPlan plan = VacuumPlan.of(log, null, false);
    VacuumReport report = sweep(plan, false);
    if (report.filesDeleted() > 0) {
      recordEnd(plan, report);
    }
    return report;
  }

  /** Deletes what a plan allows, and makes no commit. */
  public static VacuumReport sweep(VacuumPlan plan, boolean dryRun) throws IOException {
    Map<String, FileReference> references = new HashMap<>();
    plan.references((name, reference) -> references.merge(name, reference, FileReference::max));
    List<FileInfo> files = new ArrayList<>();
    plan.folder().walk(plan.folder().root(), files::add);
    VacuumReport report = new VacuumReport();
    for (FileInfo file : files) {
      report.sweep(plan, file, references.getOrDefault(file.name(), FileReference.NONE), dryRun);
    }
    return report;
  }

  /**
   * Commits the start of a VACUUM, so that the history explains missing files even if it crashes.
   */
  public static void recordStart(VacuumPlan plan) {
    note(
        plan,
        "VACUUM START",
        Map.of("specifiedRetentionMillis", String.valueOf(plan.retention().toMillis())),
        Map.of());
  }

  /** Commits the report, and returns its version. */
  public static long recordEnd(VacuumPlan plan, VacuumReport report) {
    return note(plan, "VACUUM END", Map.of("status", "COMPLETED"), report.metrics());
  }

  private static long note(
      VacuumPlan plan,
      String operation,
      Map<String, String> parameters,
      Map<String, Long> metrics) {
    return Transaction.on(plan.table().log().latest())
        .tolerates((before, after) -> true)
        .operation(operation, parameters)
        .metrics(metrics)
        .commit()
        .version();
  }
}
