package dev.flinkdelta.rows.internal.statement;

import dev.flinkdelta.core.ConcurrentDeleteDeleteException;
import dev.flinkdelta.core.internal.action.Action;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.ChangeFile;
import dev.flinkdelta.core.internal.action.DeletionVector;
import dev.flinkdelta.core.internal.action.RemoveFile;
import dev.flinkdelta.core.internal.dv.DeletionVectorWriter;
import dev.flinkdelta.core.internal.dv.DeletionVectors;
import dev.flinkdelta.core.internal.log.Commit;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.txn.ReadSet;
import dev.flinkdelta.rows.internal.commit.RowChange;
import dev.flinkdelta.rows.internal.commit.RowDelta;
import dev.flinkdelta.rows.internal.compact.Rewrite;
import dev.flinkdelta.rows.internal.files.LiveFile;
import dev.flinkdelta.rows.internal.files.VectorUpdates;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.roaringbitmap.RoaringBitmap;

/**
 * The file actions of an UPDATE, DELETE or MERGE, carried over the commits that came first.
 *
 * <p>The statement may follow a commit if running it afterwards would have done the same: that
 * commit changed no row that the statement changes, and passes the {@link ReadCheck}. The tasks'
 * actions for a file stand until another writer touches it. From then on the statement holds the
 * positions that it deletes, and these follow their rows through compactions.
 */
public final class StatementChange implements RowChange {
  /** The rows that the statement takes out of a file. */
  record Claim(LiveFile file, RoaringBitmap positions) {}

  private final Snapshot read;
  private final TableRef table;
  private final ReadCheck reads;
  private final List<Action> changeFiles;
  private final Map<String, RemoveFile> removes;
  private final Map<String, AddFile> adds;
  private final Map<String, Claim> claims = new HashMap<>();
  private long checked;

  /**
   * Takes actions that are right for the version after {@code read}.
   *
   * @param oldestRead the oldest version that any part of the statement read
   */
  public StatementChange(Snapshot read, List<Action> actions, ReadCheck reads, long oldestRead) {
    this.read = read;
    this.table = read.table();
    this.reads = reads;
    this.changeFiles = actions.stream().filter(ChangeFile.class::isInstance).toList();
    this.removes = ReadCheck.byPath(table, actions, RemoveFile.class);
    this.adds = ReadCheck.byPath(table, actions, AddFile.class);
    this.checked = oldestRead;
  }

  @Override
  public void applyTo(Snapshot tip, RowDelta delta) throws IOException {
    while (checked < tip.version()) {
      Commit winner = read.log().commit(checked + 1);
      if (winner.version() > read.version()) {
        follow(winner);
      } else {
        reads.check(winner);
      }
      checked++;
    }
    delta.include(removes.values());
    delta.include(adds.values());
    delta.include(changeFiles);
    for (Claim claim : claims.values()) {
      if (VectorUpdates.areAllowed(read)
          || claim.positions().equals(claim.file().liveRows(table))) {
        delta.delete(claim.file(), claim.positions());
      } else {
        delta.include(List.of(claim.file().add().remove(System.currentTimeMillis(), true)));
        delta.include(claim, () -> copyOtherRows(claim));
      }
    }
  }

  /** Changes no field until all that can fail is done, so that it can be called again. */
  private void follow(Commit winner) throws IOException {
    Map<String, AddFile> theirAdds = ReadCheck.byPath(table, winner.actions(), AddFile.class);
    Map<String, RemoveFile> theirRemoves =
        ReadCheck.byPath(table, winner.actions(), RemoveFile.class);
    Set<String> touched = new HashSet<>(theirAdds.keySet());
    touched.addAll(theirRemoves.keySet());
    touched.removeIf(path -> !claims.containsKey(path) && !removes.containsKey(path));
    List<Claim> next = new ArrayList<>();
    List<Claim> compacted = new ArrayList<>();
    for (String path : touched) {
      AddFile theirs = theirAdds.get(path);
      if (theirs != null) {
        Claim claim = new Claim(LiveFile.of(table, theirs), claimOn(path).positions());
        if (RoaringBitmap.intersects(claim.file().deleted(table), claim.positions())) {
          throw conflict(winner, "changed rows of " + path + " that this statement changes too");
        }
        next.add(claim);
      } else if (Objects.requireNonNull(theirRemoves.get(path)).dataChange()) {
        throw conflict(winner, "removed or changed " + path + ", which this statement changes too");
      } else {
        compacted.add(claimOn(path));
      }
    }
    reads.check(winner);
    if (!compacted.isEmpty()) {
      theirAdds.keySet().removeAll(touched);
      theirAdds.values().removeIf(AddFile::dataChange);
      next.addAll(
          new MovedRows(read, reads.zone())
              .find(compacted, theirAdds.values())
              .orElseThrow(() -> conflict(winner, "rewrote rows that this statement changes too")));
    }
    Stream.of(claims, removes, adds).forEach(files -> files.keySet().removeAll(touched));
    next.forEach(claim -> claims.put(claim.file().path(), claim));
  }

  private Claim claimOn(String path) throws IOException {
    RemoveFile removed = removes.get(path);
    if (removed == null) {
      return Objects.requireNonNull(claims.get(path));
    }
    LiveFile file = LiveFile.of(table, removed.undo());
    RoaringBitmap positions = file.liveRows(table);
    AddFile kept = adds.get(path);
    if (kept != null) {
      positions.and(DeletionVectors.read(table, kept.deletionVector()));
    }
    return new Claim(file, positions);
  }

  /** Without deletion vectors, rows leave a compacted file only through another rewrite of it. */
  private List<AddFile> copyOtherRows(Claim claim) throws IOException {
    LiveFile file = claim.file();
    DeletionVector gone =
        DeletionVectorWriter.inline(RoaringBitmap.or(file.deleted(table), claim.positions()));
    Rewrite copy =
        Rewrite.of(
            table,
            read.metadata(),
            List.of(file.add().withDeletionVector(gone, file.rowCount(table))));
    Rewrite.Output output = copy.outputs().get(0);
    output.origins().discard(table);
    return copy.added(output).stream().map(add -> add.withDataChange(true)).toList();
  }

  private ConcurrentDeleteDeleteException conflict(Commit winner, String did) {
    String hint =
        VectorUpdates.areAllowed(read)
            ? ""
            : ", or set 'delta.enableDeletionVectors' = 'true' so that writers can change different rows of one file";
    return new ConcurrentDeleteDeleteException(
        ReadSet.message(table, winner, did, ReadCheck.AGAIN + hint), winner.version());
  }
}
