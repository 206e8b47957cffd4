package dev.flinkdelta.sink.internal.mirror;

import static java.util.Objects.requireNonNull;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.ActionJson;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.metastore.ObjectName;
import dev.flinkdelta.sink.internal.plan.Revisions;
import dev.flinkdelta.sink.internal.plan.SinkSpec;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * One table as the sequencer sees it: the log's metadata, under the changes that are on their way
 * to it. The log is read once in each checkpoint that has events for the table, and else not at
 * all.
 */
final class MirroredTable {
  private static final String EPOCH = Revisions.PREFIX + "epoch";

  final ObjectName name;
  final boolean merged;

  /** By the source's name. Unless shards are merged, all are one table's names, with one log. */
  final Map<String, SourceLog> sources = new LinkedHashMap<>();

  /** The renames that some shards have stated, and others not yet. */
  final List<ShardRename> shardRenames = new ArrayList<>();

  record ShardRename(String from, String to, Set<String> statedBy) {}

  private final SinkSpec spec;
  private @Nullable Snapshot seen;
  private @Nullable Metadata pending;
  private @Nullable TableShape shape;
  private long writtenMillis = -1;
  private boolean known;
  private boolean dropped;
  private boolean fresh;
  private boolean changed;

  MirroredTable(SinkSpec spec, ObjectName name, boolean merged) {
    this.spec = spec;
    this.name = name;
    this.merged = merged;
  }

  /** Reads the log, unless that has been done since the last barrier. */
  void refresh() {
    if (fresh) {
      return;
    }
    // The user may have dropped a table that the database has dropped.
    Snapshot latest =
        seen == null || dropped
            ? spec.requireCatalog().find(name).map(table -> table.log().latest()).orElse(null)
            : seen.log().advance(seen);
    if (latest == null) {
      seen = null;
      pending = null;
      shape = null;
    } else {
      latest.checkWritable();
      writtenMillis = known ? writtenMillis : latest.timestamp();
      see(latest);
    }
    known = true;
    fresh = true;
  }

  private void see(Snapshot latest) {
    seen = latest;
    Metadata metadata = latest.metadata();
    if (pending != null
        && pending.id().equals(metadata.id())
        && Revisions.of(pending) > Revisions.of(metadata)) {
      metadata =
          Revisions.apply(metadata, pending)
              .orElseThrow(
                  () ->
                      new DeltaException(
                          "Cannot mirror into %s: its columns were changed while this job was changing them too. Undo that, let the job commit, and then make the change again."
                              .formatted(latest)));
      pending = metadata;
    } else {
      pending = null;
    }
    if (shape == null || !shape.metadata().equals(metadata)) {
      shape = new TableShape(spec, latest.table(), metadata);
    }
    shape.describe(name, pending == null ? latest.version() : TableShape.UNCOMMITTED);
  }

  boolean exists() {
    return shape != null;
  }

  TableShape shape() {
    return requireNonNull(shape);
  }

  Metadata metadata() {
    return shape().metadata();
  }

  /** Returns the table's handle, or before it exists, one that only serves in messages. */
  TableRef handle() {
    return seen == null
        ? spec.table().at(spec.table().root().child(name.toString()))
        : seen.table();
  }

  /** Returns when another job last wrote the table, or -1 if this one created it. */
  long writtenMillis() {
    return writtenMillis;
  }

  int epoch() {
    return exists() ? Integer.parseInt(metadata().configuration().getOrDefault(EPOCH, "0")) : 0;
  }

  /** Keeps the highest epoch in the table, for a job that starts without this one's state. */
  void noteEpoch(int epoch) {
    if (exists() && epoch > shape().epoch) {
      if (epoch > epoch()) {
        change(metadata().withProperty(EPOCH, String.valueOf(epoch)));
      }
      shape().epoch = epoch;
    }
  }

  /** Commits an empty table. If a replay finds it there, it has the columns that it would get. */
  void create(Metadata definition) {
    see(spec.requireCatalog().create(name, definition).log().latest());
    dropped = false;
    changed = true;
  }

  /** Starts a new revision, which lands with this checkpoint. */
  void change(Metadata next) {
    pending = Revisions.next(metadata(), next);
    shape = new TableShape(spec, handle(), pending);
    shape.describe(name, TableShape.UNCOMMITTED);
    changed = true;
  }

  boolean isDropped() {
    return dropped;
  }

  void setDropped(boolean isDropped) {
    dropped = isDropped;
  }

  /** Ends a checkpoint. Returns whether the table needs a commit even if it got no rows. */
  boolean endCheckpoint() {
    boolean needsCommit = changed;
    changed = false;
    fresh = false;
    return needsCommit;
  }

  /** Returns the name that a shard's column has in the table, which another shard may have set. */
  String nameOfShardColumn(String source, String column) {
    String now = column;
    for (ShardRename rename : shardRenames) {
      if (rename.from().equalsIgnoreCase(now) && !rename.statedBy().contains(source)) {
        now = rename.to();
      }
    }
    return now;
  }

  void save(Wire.Out out) {
    out.text(name.database()).text(name.name()).tag(merged ? 1 : 0).tag(dropped ? 1 : 0);
    out.number(writtenMillis).text(pending == null ? null : ActionJson.write(pending));
    out.texts(List.copyOf(sources.keySet()));
    sources.values().stream().distinct().forEach(log -> log.save(out));
    out.count(shardRenames.size());
    shardRenames.forEach(
        rename -> out.text(rename.from()).text(rename.to()).texts(List.copyOf(rename.statedBy())));
  }

  static MirroredTable restore(SinkSpec spec, Wire.In in) {
    MirroredTable table =
        new MirroredTable(spec, new ObjectName(in.name(), in.name()), in.tag() == 1);
    table.known = true;
    table.dropped = in.tag() == 1;
    table.writtenMillis = in.number();
    String pending = in.text();
    table.pending = pending == null ? null : ActionJson.parse(pending, Metadata.class);
    SourceLog log = null;
    for (String source : requireNonNull(in.texts())) {
      log = log == null || table.merged ? SourceLog.restore(in) : log;
      table.sources.put(source, log);
    }
    for (int left = in.count(); left > 0; left--) {
      table.shardRenames.add(
          new ShardRename(in.name(), in.name(), new TreeSet<>(requireNonNull(in.texts()))));
    }
    return table;
  }
}
