package dev.flinkdelta.table.internal.copy;

import dev.flinkdelta.core.internal.text.Spelling;
import dev.flinkdelta.table.internal.maintenance.JobMessages;
import dev.flinkdelta.table.internal.maintenance.Reports;
import dev.flinkdelta.table.internal.session.Session;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;

/**
 * Refuses a SELECT from JSON that names a key which no record has, and which would load as NULLs.
 *
 * <p>Any one record may lack a key, so only all files together can tell. A job looks at them before
 * anything is written, and each of its tasks stops once it has met every key.
 */
final class SelectedKeys implements Reports.Worker<byte[], SelectedKeys.Seen> {
  /** The keys that one task met. */
  record Seen(boolean anyRecord, List<String> keys) implements Serializable {}

  private final CopyPlan plan;
  private final JsonFiles json;
  private final Set<String> missing = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
  private final Set<String> keys = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
  private boolean anyRecord;

  private SelectedKeys(CopyPlan plan, JsonFiles json) {
    this.plan = plan;
    this.json = json;
    missing.addAll(json.selected());
  }

  /**
   * Checks the keys, if the plan selects any from JSON.
   *
   * @param files those to load
   * @param listed these and the ones that were loaded before
   */
  static void check(
      Session session, CopyPlan plan, List<SourceFile> files, List<SourceFile> listed) {
    if (!(plan.settings().format() instanceof SelectedColumns selection
        && selection.format() instanceof JsonFiles json)) {
      return;
    }
    List<Seen> seen = search(session, plan, json, files);
    if (seen.stream().noneMatch(Seen::anyRecord)) {
      return;
    }
    Set<String> keys = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    seen.forEach(task -> keys.addAll(task.keys()));
    if (firstSuspect(plan, selection, json, keys).isPresent() && listed.size() > files.size()) {
      // A statement that runs every hour must not fail in an hour without some rare key.
      Set<SourceFile> searched = Set.copyOf(files);
      List<SourceFile> loadedBefore =
          listed.stream().filter(file -> !searched.contains(file)).toList();
      search(session, plan, json, loadedBefore).forEach(task -> keys.addAll(task.keys()));
    }
    Optional<String> suspect = firstSuspect(plan, selection, json, keys);
    if (suspect.isPresent()) {
      throw plan.refusal(
          "no record in %s has the key `%s`. %sCorrect it, or leave it out of the SELECT."
              .formatted(
                  plan.source(),
                  suspect.get(),
                  hint(suspect.get(), json, keys).map(text -> text + " ").orElse("")));
    }
  }

  /**
   * A key that is spelt as its column in the table is only rare, unless the files have a similar
   * one.
   */
  private static Optional<String> firstSuspect(
      CopyPlan plan, SelectedColumns selection, JsonFiles json, Set<String> keys) {
    return json.selected().stream()
        .filter(key -> !keys.contains(key))
        .filter(
            key ->
                !key.equals(selection.sources().get(key))
                    || plan.columns().indexOf(key) < 0
                    || hint(key, json, keys).isPresent())
        .findFirst();
  }

  private static Optional<String> hint(String key, JsonFiles json, Set<String> keys) {
    Set<String> unused = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    unused.addAll(keys);
    json.selected().forEach(unused::remove);
    return unused.isEmpty() ? Optional.empty() : Spelling.suggest(key, unused);
  }

  @SuppressWarnings("serial") // Its lambda travels only in the graph of this job.
  private static List<Seen> search(
      Session session, CopyPlan plan, JsonFiles json, List<SourceFile> files) {
    return Reports.<byte[], Seen>collect(
        JobMessages.deal(session.batchEnvironment(), files),
        "Find the keys to COPY INTO " + plan.table(),
        () -> new SelectedKeys(plan, json));
  }

  @Override
  public void accept(byte[] packed, Consumer<Seen> out) {
    SourceFile file = JobMessages.unpack(packed);
    file.folderValues().keySet().forEach(this::meet);
    if (!missing.isEmpty()) {
      plan.reading(
          file,
          storage -> {
            json.scan(
                storage,
                file,
                (object, line) -> {
                  anyRecord = true;
                  object.fieldNames().forEachRemaining(this::meet);
                },
                missing::isEmpty);
            return true;
          });
    }
  }

  @Override
  public void finish(Consumer<Seen> out) {
    out.accept(new Seen(anyRecord, List.copyOf(keys)));
  }

  /** Keys that are not selected serve only to suggest a spelling, so their number is bounded. */
  private void meet(String key) {
    if (missing.remove(key) || keys.size() < json.maxColumns()) {
      keys.add(key);
    }
  }
}
