package dev.flinkdelta.core.internal.log;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.Clustering;
import dev.flinkdelta.core.internal.action.DomainMetadata;
import dev.flinkdelta.core.internal.action.FileAction;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.action.Protocol;
import dev.flinkdelta.core.internal.action.SetTransaction;
import dev.flinkdelta.core.internal.expr.Predicate;
import dev.flinkdelta.core.internal.protocol.Protocols;
import dev.flinkdelta.core.internal.protocol.TableFeature;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.scan.FileFilter;
import dev.flinkdelta.core.internal.schema.TypeWidening;
import dev.flinkdelta.core.internal.storage.CloseableIterator;
import dev.flinkdelta.core.internal.storage.FileInfo;
import dev.flinkdelta.core.internal.types.StructType;
import java.time.ZoneId;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One version of a table. It is immutable, and holds no file list: files are streamed. */
public final class Snapshot {
  private final DeltaLog log;
  private final long version;
  private final FileInfo tip;
  private final TableState state;
  private final Protocol protocol;
  private final Metadata metadata;
  private final @Nullable LogSegment segment;

  Snapshot(
      DeltaLog log, long version, FileInfo tip, TableState state, @Nullable LogSegment segment) {
    if (state.protocol != null) {
      Protocols.checkReadable(log.table().root(), state.protocol);
      log.checkReachedThroughItsCatalog(state.protocol);
    }
    if (state.protocol == null || state.metadata == null) {
      throw new DeltaException(
          "Cannot read version "
              + version
              + " of "
              + log.table()
              + ": its log has no "
              + (state.protocol == null ? "protocol" : "metaData")
              + " action. Restore _delta_log from a backup.");
    }
    this.log = log;
    this.version = version;
    this.tip = tip;
    this.state = state;
    this.protocol = state.protocol;

    this.segment = segment;
    state.domains.values().removeIf(DomainMetadata::removed);
    DomainMetadata clustering = state.domains.get(DomainMetadata.CLUSTERING);
    this.metadata =
        TableFeature.CLUSTERING.isSupportedBy(protocol)
            ? state.metadata.withClustering(
                Clustering.parse(clustering == null ? "{}" : clustering.configuration()))
            : state.metadata;
    TypeWidening.checkReadable(log.table().root(), protocol, metadata.schema());
  }

  /** Returns the snapshot that a table's first commit gives. */
  public static Snapshot first(DeltaLog log, Commit commit) {
    TableState state = new TableState();
    commit.actions().forEach(state::apply);
    return new Snapshot(log, commit.version(), commit.file(), state, null);
  }

  /** Returns the snapshot after the next commit, without touching the store. */
  public Snapshot plus(Commit next) {
    if (next.version() != version + 1) {
      throw new IllegalArgumentException(
          "Version " + next.version() + " does not follow " + version);
    }
    TableState newer = new TableState();
    state.actions().forEach(newer::apply);
    next.actions().forEach(newer::apply);
    newer.commitTime = next.timestamp();
    return new Snapshot(log, next.version(), next.file(), newer, null);
  }

  public DeltaLog log() {
    return log;
  }

  public TableRef table() {
    return log.table();
  }

  public long version() {
    return version;
  }

  public Protocol protocol() {
    return protocol;
  }

  public Metadata metadata() {
    return metadata;
  }

  public StructType schema() {
    return metadata.schema();
  }

  public boolean supports(TableFeature feature) {
    return feature.isSupportedBy(protocol);
  }

  /** Refuses, by name, a table whose protocol we cannot write. */
  public void checkWritable() {
    Protocols.checkWritable(table().root(), protocol);
  }

  public Optional<SetTransaction> transaction(String appId) {
    return Optional.ofNullable(state.transactions.get(appId));
  }

  public List<SetTransaction> transactions() {
    return List.copyOf(state.transactions.values());
  }

  public Optional<DomainMetadata> domain(String name) {
    return Optional.ofNullable(state.domains.get(name));
  }

  public List<DomainMetadata> domains() {
    return List.copyOf(state.domains.values());
  }

  /** Returns when this version was committed, in epoch milliseconds. */
  public long timestamp() {
    return TableProperties.IN_COMMIT_TIMESTAMPS.get(metadata)
        ? Objects.requireNonNullElseGet(
            state.commitTime,
            () -> log.commitHeader(version).map(Commit::timestamp).orElse(tip.modificationTime()))
        : tip.modificationTime();
  }

  /** Streams the live files. Their order may differ between two loads of one version. */
  public CloseableIterator<AddFile> files() {
    return FileReplay.of(log, segment(), false).mapNonNull(AddFile.class::cast);
  }

  /** Streams the live files that may hold a matching row. */
  public CloseableIterator<AddFile> files(Predicate predicate) {
    FileFilter filter = new FileFilter(metadata, predicate, ZoneId.systemDefault());
    return files().mapNonNull(file -> filter.mightMatch(file) ? file : null);
  }

  /** Streams the live files and every tombstone that the log still has, expired or not. */
  public CloseableIterator<FileAction> filesAndTombstones() {
    return FileReplay.of(log, segment(), true);
  }

  FileInfo tip() {
    return tip;
  }

  /** A snapshot that was advanced lists the log again, which finds the newest checkpoint. */
  LogSegment segment() {
    if (segment != null) {
      return segment;
    }
    LogSegment listed = log.segmentAt(version);
    if (!listed.tip().isSameFile(tip)) {
      log.checkSameTable(this, log.snapshotAt(version).metadata());
    }
    return listed;
  }

  @Override
  public String toString() {
    return table() + " (version " + version + ")";
  }
}
