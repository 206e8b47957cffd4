package dev.flinkdelta.cli.internal.output;

import dev.flinkdelta.core.internal.action.SetTransaction;
import dev.flinkdelta.core.internal.log.History;
import dev.flinkdelta.core.internal.log.UpkeepKind;
import dev.flinkdelta.core.internal.progress.ExpiryMark;
import dev.flinkdelta.core.internal.progress.LoadedFileMark;
import dev.flinkdelta.core.internal.progress.PartitionMark;
import dev.flinkdelta.core.internal.progress.Watermarks;
import dev.flinkdelta.core.internal.progress.WriterWatermark;
import dev.flinkdelta.table.internal.maintenance.TableHealth;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.StringJoiner;

/** A table's health on one screen. */
public final class HealthReport {
  private static final int BAR_WIDTH = 40;
  private static final int STREAMS_SHOWN = 10;
  private static final List<String> UNITS = List.of("B", "KB", "MB", "GB", "TB", "PB");

  private final StringJoiner text = new StringJoiner("\n");
  private final TableHealth health;

  private HealthReport(TableHealth health) {
    this.health = health;
  }

  public static String of(TableHealth health) throws IOException {
    HealthReport report = new HealthReport(health);
    report.summary();
    report.histogram();
    report.streams();
    report.watermarks();
    report.advice();
    return report.text.toString();
  }

  private void summary() {
    History log = health.history();
    line("Table    %s", health.snapshot().table());
    line(
        "Version  %d, committed %s",
        health.snapshot().version(), age(health.snapshot().timestamp()));
    line("Files    %,d, holding %s", Arrays.stream(health.histogram()).sum(), size(health.bytes()));
    line(
        "Rows     %,d live, %,d deleted but still stored (%.1f%%)",
        health.liveRows(), health.deletedRows(), 100 * health.deletedShare());
    if (health.filesWithoutCounts() > 0) {
      line("         and those of %,d files without statistics", health.filesWithoutCounts());
    }
    line(
        "Log      %,d commits in %s, %,d of them not yet in a checkpoint; versions %d to %d can be read",
        log.versions().size(),
        size(health.logBytes()),
        health.commitsSinceCheckpoint(),
        log.earliestVersion(),
        log.latestVersion());
  }

  private void histogram() {
    text.add("\nFile sizes");
    long[] counts = health.histogram();
    long most = Math.max(1, Arrays.stream(counts).max().orElseThrow());
    for (int i = 0; i < counts.length; i++) {
      boolean last = i == counts.length - 1;
      String label = (last ? ">= " : "< ") + size(TableHealth.SIZE_LIMITS.get(last ? i - 1 : i));
      int bar = (int) Math.ceil((double) counts[i] * BAR_WIDTH / most);
      line("  %9s %,9d %s", label, counts[i], "#".repeat(bar));
    }
  }

  private void streams() {
    List<SetTransaction> streams =
        health.snapshot().transactions().stream()
            .filter(txn -> !Watermarks.isEntry(txn) && !PartitionMark.isEntry(txn))
            .filter(txn -> !ExpiryMark.isEntry(txn) && !LoadedFileMark.isEntry(txn))
            .sorted(
                Comparator.comparingLong(
                        (SetTransaction s) -> Objects.requireNonNullElse(s.lastUpdated(), 0L))
                    .reversed())
            .toList();
    text.add(
        streams.isEmpty()
            ? "\nNo stream has written to this table."
            : "\nLast commit of each stream");
    for (SetTransaction stream : streams.subList(0, Math.min(streams.size(), STREAMS_SHOWN))) {
      Long at = stream.lastUpdated();
      line(
          "  %s  checkpoint %d, %s",
          Cell.of(stream.appId(), ZoneOffset.UTC).text(),
          stream.version(),
          at == null ? "time unknown" : age(at));
    }
    if (streams.size() > STREAMS_SHOWN) {
      line("  and %,d older ones", streams.size() - STREAMS_SHOWN);
    }
  }

  private void watermarks() {
    Watermarks watermarks = Watermarks.of(health.snapshot());
    if (watermarks.completeUntil() != null) {
      line("%nWatermark: complete until %s", watermarks.completeUntil());
    }
    for (WriterWatermark writer : watermarks.alive()) {
      line(
          "  %s  at %s, recorded %s",
          Cell.of(writer.writer(), ZoneOffset.UTC).text(),
          Instant.ofEpochMilli(writer.watermark()),
          age(writer.recordedAt()));
    }
  }

  private void advice() throws IOException {
    List<TableHealth.Advice> advice = health.advice();
    boolean isOurs = UpkeepKind.OPTIMIZE.isPermittedOn(health.snapshot().table());
    if (!isOurs) {
      text.add("\nOPTIMIZE and VACUUM are left to the table's catalog.");
    }
    if (isOurs || !advice.isEmpty()) {
      text.add(advice.isEmpty() ? "\nNothing needs doing." : "\nWhat would help");
    }
    advice.forEach(step -> line("  -- %s%n  %s;", step.reason(), step.statement()));
  }

  @SuppressWarnings("AnnotateFormatMethod")
  private void line(String pattern, Object... values) {
    text.add(String.format(Locale.ROOT, pattern, values).stripTrailing());
  }

  private static String size(long bytes) {
    int unit = Math.min(UNITS.size() - 1, (63 - Long.numberOfLeadingZeros(bytes | 1)) / 10);
    return String.format(Locale.ROOT, "%.1f %s", bytes / Math.pow(1024, unit), UNITS.get(unit))
        .replace(".0 ", " ");
  }

  private static String age(long millis) {
    Duration age = Duration.ofMillis(Math.max(0, System.currentTimeMillis() - millis));
    if (age.toMinutes() < 2) {
      return age.toSeconds() + " s ago";
    } else if (age.toHours() < 2) {
      return age.toMinutes() + " minutes ago";
    }
    return age.toDays() < 2 ? age.toHours() + " hours ago" : age.toDays() + " days ago";
  }
}
