package dev.flinkdelta.table.internal.maintenance;

import dev.flinkdelta.core.ConcurrentDeleteReadException;
import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.Commit;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.log.UpkeepKind;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.format.internal.read.DroppedColumns;
import dev.flinkdelta.rows.internal.compact.Bins;
import dev.flinkdelta.rows.internal.compact.CompactionCommit;
import dev.flinkdelta.rows.internal.compact.Rewrite;
import dev.flinkdelta.table.internal.session.Session;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * REORG TABLE: rewrites chosen files as the table's present metadata asks. It changes no row, and
 * keeps row ids.
 *
 * <p>Unlike OPTIMIZE, it must leave none of those files behind. So it goes on with those that its
 * commit could not take, and with the files of compactions that began before it, which may have
 * copied what it is meant to remove. What others write from then on is not its concern, or it would
 * never end beside a stream.
 */
@SuppressWarnings("serial") // Its lambdas travel only in the graphs of its own jobs.
public final class Reorg {
  private static final Logger LOG = LoggerFactory.getLogger(Reorg.class);
  private static final int MAX_ROUNDS = 10;

  /** A test that opens a file, and so runs on the cluster. */
  @FunctionalInterface
  public interface FileTest extends Serializable {
    boolean holds(TableRef table, Metadata metadata, AddFile file) throws IOException;
  }

  private final Session session;
  private final Predicate<AddFile> wanted;
  private final @Nullable FileTest wantedByContent;

  private Reorg(Session session, Predicate<AddFile> wanted, @Nullable FileTest wantedByContent) {
    this.session = session;
    this.wanted = wanted;
    this.wantedByContent = wantedByContent;
  }

  /**
   * Rewrites the files that hold deleted rows or dropped columns, and returns a row of {@link
   * Optimize#RESULT}.
   *
   * @param where a condition on partition columns
   */
  public static Row purge(Session session, TableRef table, @Nullable String where) {
    return new Reorg(session, file -> file.deletionVector() != null, Reorg::hasDroppedColumns)
        .run(table, where);
  }

  /**
   * Rewrites the files that either test chooses, and returns a row of {@link Optimize#RESULT}.
   *
   * @param wanted judges a file by what the log says of it
   * @param wantedByContent judges each of the other files, in a job
   */
  public static Row rewrite(
      Session session,
      TableRef table,
      Predicate<AddFile> wanted,
      @Nullable FileTest wantedByContent) {
    return new Reorg(session, wanted, wantedByContent).run(table, null);
  }

  /**
   * Copies all live rows into files for other metadata, which has the same columns under other
   * physical names. The caller commits the files together with that metadata.
   */
  public static List<AddFile> copyAll(Session session, Snapshot snapshot, Metadata writtenAs) {
    List<AddFile> files = snapshot.files().toList();
    List<AddFile> copies = new ArrayList<>();
    if (!files.isEmpty()) {
      for (Rewrite rewrite : copy(session, snapshot, writtenAs, files)) {
        for (Rewrite.Output output : rewrite.outputs()) {
          Map<String, @Nullable String> partition =
              renamed(rewrite.inputs().get(0).partitionValues(), snapshot.metadata(), writtenAs);
          output.files().forEach(file -> copies.add(file.withPartitionValues(partition)));
          output.origins().discard(snapshot.table());
        }
      }
    }
    return copies;
  }

  /** Keeps partition values as the log spells them, under the columns' new physical names. */
  private static Map<String, @Nullable String> renamed(
      Map<String, @Nullable String> values, Metadata from, Metadata to) {
    Map<String, @Nullable String> stored = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    stored.putAll(values);
    Map<String, @Nullable String> renamed = new LinkedHashMap<>();
    for (int i = 0; i < to.partitionColumns().size(); i++) {
      renamed.put(
          to.partitionSchema().field(i).physicalName(),
          stored.get(from.partitionSchema().field(i).physicalName()));
    }
    return renamed;
  }

  private Row run(TableRef table, @Nullable String where) {
    UpkeepKind.OPTIMIZE.checkPermittedOn(table);
    RewriteCommits commits =
        new RewriteCommits(table, CompactionCommit.REORG, where, Map.of("applyPurge", "true"));
    Snapshot snapshot = table.log().latest();
    snapshot.checkWritable();
    long start = snapshot.version();
    List<AddFile> files =
        RewriteCommits.files(snapshot, PartitionChoice.of(snapshot, where, session));
    for (int round = 0; round < MAX_ROUNDS; round++) {
      files = choose(snapshot, files);
      if (files.isEmpty()) {
        return commits.result();
      }
      try {
        commits.commit(snapshot, copy(session, snapshot, snapshot.metadata(), files));
      } catch (ConcurrentDeleteReadException e) {
        LOG.info("A REORG gave way to another writer, and starts again: {}", e.getMessage());
      }
      Snapshot next = table.log().advance(snapshot);
      Set<String> open = compactedFromBefore(start, snapshot, next);
      files.stream()
          .filter(file -> !commits.hasRemoved(file))
          .forEach(file -> open.add(file.path()));
      if (open.isEmpty()) {
        return commits.result();
      }
      snapshot = next;
      files =
          RewriteCommits.files(
              next,
              PartitionChoice.of(next, where, session).and(file -> open.contains(file.path())));
    }
    throw new DeltaException(
        ("Cannot finish the REORG of %s: %d times in a row, other writers replaced some of its files"
                + " first. What it has rewritten is committed. Pause their compaction, and run it again.")
            .formatted(table, MAX_ROUNDS));
  }

  /**
   * Returns the paths that compactions added between two snapshots, if they read before a version.
   */
  private static Set<String> compactedFromBefore(long version, Snapshot from, Snapshot to) {
    Set<String> paths = new HashSet<>();
    for (long later = from.version() + 1; later <= to.version(); later++) {
      Commit commit = to.log().commit(later);
      if (commit.info().json().path("readVersion").asLong(-1) < version) {
        commit.all(AddFile.class).stream()
            .filter(file -> !file.dataChange())
            .forEach(file -> paths.add(file.path()));
      }
    }
    return paths;
  }

  private List<AddFile> choose(Snapshot snapshot, List<AddFile> files) {
    List<AddFile> unknown = files.stream().filter(wanted.negate()).toList();
    Set<String> found =
        wantedByContent == null || unknown.isEmpty()
            ? Set.of()
            : test(session, snapshot, unknown, wantedByContent);
    return files.stream().filter(wanted.or(file -> found.contains(file.path()))).toList();
  }

  /** Returns the paths of the files for which the test holds. */
  private static Set<String> test(
      Session session, Snapshot snapshot, List<AddFile> files, FileTest test) {
    TableRef table = snapshot.table();
    Metadata metadata = snapshot.metadata();
    return Set.copyOf(
        Reports.<byte[], String>collect(
            JobMessages.deal(
                session.batchEnvironment(),
                files.stream().map(file -> file.withStats(null)).toList()),
            "Choose the files to REORG in " + table,
            () ->
                (packed, out) -> {
                  AddFile file = JobMessages.unpack(packed);
                  if (test.holds(table, metadata, file)) {
                    out.accept(file.path());
                  }
                }));
  }

  private static List<Rewrite> copy(
      Session session, Snapshot snapshot, Metadata writtenAs, List<AddFile> files) {
    List<List<AddFile>> bins = Bins.every(files, TableProperties.TARGET_FILE_SIZE.get(writtenAs));
    return CompactionJob.run(session, CompactionCommit.REORG, snapshot, writtenAs, bins);
  }

  private static boolean hasDroppedColumns(TableRef table, Metadata metadata, AddFile file)
      throws IOException {
    return DroppedColumns.areIn(table.storage(), table.root().resolve(file.path()), metadata);
  }
}
