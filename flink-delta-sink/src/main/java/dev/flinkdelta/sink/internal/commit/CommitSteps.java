package dev.flinkdelta.sink.internal.commit;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flinkdelta.sink.internal.plan.Revisions;
import dev.flinkdelta.sink.internal.state.Committable;
import dev.flinkdelta.sink.internal.state.StreamPosition;
import dev.flinkdelta.sink.internal.state.WriteResult;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;

/**
 * Splits a table's checkpoint into several commits, if the mirrored database has emptied the table
 * in it: the rows before that, the erasure, and the rows after it.
 *
 * <p>The last step is the stream's own commit. Each earlier one has an {@code appId} of its own, so
 * it is proved like the first commit of any stream, and a restore goes on where the job died.
 */
final class CommitSteps {
  private static final String STEP = "/step-";

  private CommitSteps() {}

  static List<Committable> of(Committable whole) {
    List<List<WriteResult>> steps = split(whole.results());
    StreamPosition after = whole.after();
    List<Committable> committables = new ArrayList<>();
    for (List<WriteResult> step : steps.subList(0, steps.size() - 1)) {
      String name = STEP + whole.version() + "." + committables.size();
      // Without checkpoints, an earlier attempt may have landed the step at any version.
      long since = whole.streaming() ? after.logVersion() : step.get(0).basis().version();
      committables.add(
          new Committable(
              new StreamPosition(
                  after.table(), after.tableId(), after.appId() + name, StreamPosition.NONE, since),
              whole.version(),
              UUID.nameUUIDFromBytes((whole.commitId() + name).getBytes(UTF_8)).toString(),
              whole.createdAt(),
              whole.streaming(),
              step));
    }
    committables.add(
        new Committable(
            after,
            whole.version(),
            whole.commitId(),
            whole.createdAt(),
            whole.streaming(),
            steps.get(steps.size() - 1)));
    return committables;
  }

  static boolean isEarly(Committable committable) {
    return committable.after().appId().contains(STEP);
  }

  /** Returns the results of the last step, which alone must suit the table as it will be. */
  static List<WriteResult> last(List<WriteResult> results) {
    List<List<WriteResult>> steps = split(results);
    return steps.get(steps.size() - 1);
  }

  private static List<List<WriteResult>> split(List<WriteResult> results) {
    List<List<WriteResult>> steps = new ArrayList<>();
    List<WriteResult> rest = new ArrayList<>(results);
    List<WriteResult> erasures =
        results.stream()
            .filter(result -> result.erasure() != null)
            .sorted(Comparator.comparingLong(CommitSteps::revisionOf))
            .toList();
    rest.removeIf(result -> result.erasure() != null);
    for (WriteResult erasure : erasures) {
      steps.add(rest.stream().filter(rows -> revisionOf(rows) < revisionOf(erasure)).toList());
      rest.removeIf(rows -> revisionOf(rows) < revisionOf(erasure));
      steps.add(List.of(erasure));
    }
    if (erasures.isEmpty() || !rest.stream().allMatch(rows -> isOnlyTheShapeOf(rows, erasures))) {
      steps.add(rest);
    }
    steps.removeIf(List::isEmpty);
    return steps;
  }

  private static boolean isOnlyTheShapeOf(WriteResult result, List<WriteResult> erasures) {
    return result.isEmpty() && revisionOf(result) == revisionOf(erasures.get(erasures.size() - 1));
  }

  private static long revisionOf(WriteResult result) {
    return Revisions.of(result.basis().metadata());
  }
}
