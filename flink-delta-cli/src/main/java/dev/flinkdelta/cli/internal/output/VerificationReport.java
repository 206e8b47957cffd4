package dev.flinkdelta.cli.internal.output;

import dev.flinkdelta.core.internal.verify.Verification;
import dev.flinkdelta.table.internal.command.Fsck;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;

/** What {@code inspect --verify} found, and what would mend it. */
public final class VerificationReport {
  private static final int PROBLEMS_SHOWN = 100;

  private VerificationReport() {}

  /** Takes the table's name as SQL spells it. */
  public static String of(Verification verification, String table) {
    StringJoiner text = new StringJoiner("\n");
    text.add(
        "Checked %s, %s and %s."
            .formatted(
                Counts.of(verification.commits(), "commit"),
                Counts.of(verification.files(), "data file"),
                Counts.of(verification.vectors(), "deletion vector")));
    List<Verification.Problem> problems = verification.problems();
    if (problems.isEmpty()) {
      return text.add("Nothing is missing or damaged.").toString();
    }
    text.add("\nProblems");
    problems.stream().limit(PROBLEMS_SHOWN).forEach(problem -> text.add("  " + problem.text()));
    if (problems.size() > PROBLEMS_SHOWN) {
      text.add(String.format(Locale.ROOT, "  and %,d more", problems.size() - PROBLEMS_SHOWN));
    }
    text.add("\nPut these files back from a backup if you have one. Otherwise:");
    problems.stream()
        .map(problem -> remedy(problem.kind(), table))
        .distinct()
        .forEach(remedy -> text.add("  " + remedy));
    return text.toString();
  }

  private static String remedy(Verification.Kind kind, String table) {
    String fsck = "FSCK REPAIR TABLE " + table;
    return switch (kind) {
      case LOG ->
          "A checkpoint can be deleted if the commits that it covers are all there. A lost commit makes the versions up to the next checkpoint unreadable.";
      case MISSING_DATA -> fsck + " takes missing data files, and their rows, out of the table.";
      case DAMAGED_DATA ->
          "Move a damaged data file away. " + fsck + " then takes its rows out of the table.";
      case MISSING_VECTOR, DAMAGED_VECTOR ->
          "Move a damaged deletion vector away. For a missing one, SET '%s' and run %s."
              .formatted(Fsck.MISSING_VECTORS, fsck);
    };
  }
}
