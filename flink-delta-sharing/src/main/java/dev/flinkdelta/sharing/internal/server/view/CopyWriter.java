package dev.flinkdelta.sharing.internal.server.view;

import static java.util.Objects.requireNonNull;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.ChangeFile;
import dev.flinkdelta.core.internal.action.ColumnMappingMode;
import dev.flinkdelta.core.internal.action.FileAction;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.action.RemoveFile;
import dev.flinkdelta.core.internal.action.SetTransaction;
import dev.flinkdelta.core.internal.log.Commit;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.schema.MetadataChanges;
import dev.flinkdelta.core.internal.storage.CloseableIterator;
import dev.flinkdelta.core.internal.txn.Transaction;
import dev.flinkdelta.sharing.internal.server.config.TableConfig;
import dev.flinkdelta.sharing.internal.server.files.AllowedFolders;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.roaringbitmap.RoaringBitmap;

/**
 * Commits the versions of a view's own table: one for each version of the source, even if empty.
 */
final class CopyWriter {
  /** Every commit carries this transaction id, so that two servers cannot both copy one version. */
  private static final String APP_ID = "flink-delta-view";

  private final TableConfig.View view;
  private final TableConfig config;

  /** The hashes of the source's files that may have copies. Most commits touch none of them. */
  private final RoaringBitmap origins = new RoaringBitmap();

  CopyWriter(TableConfig config) {
    this.view = requireNonNull(config.view());
    this.config = config;
  }

  /** Returns the version of the source that a view's table shows. */
  static long sourceVersion(Snapshot copy) {
    return copy.transaction(APP_ID).orElseThrow().version();
  }

  void resume(Snapshot copy) {
    origins.clear();
    copy.files().drain(file -> origins.add(originOf(file).hashCode()));
  }

  ViewVersion create(Snapshot source, TableRef target, String id) throws IOException {
    ViewProjection projection = ViewProjection.of(view, source.metadata());
    Metadata metadata = MetadataChanges.prepare(target.root(), null, projection.target(id, null));
    List<FileAction> files =
        copyAll(source, new FileCopier(source.table(), projection, target, metadata));
    origins.clear();
    return commit(Transaction.create(target.log(), metadata), source, files);
  }

  ViewVersion apply(ViewVersion before, Commit commit) throws IOException {
    Snapshot source = before.source().plus(commit);
    TableRef target = before.view().table();
    ViewProjection projection = ViewProjection.of(view, source.metadata());
    ViewProjection earlier = ViewProjection.of(view, before.source().metadata());
    Metadata previous = before.view().metadata();
    Metadata metadata = previous;
    Metadata wanted = projection.target(previous.id(), previous);
    Transaction transaction = Transaction.on(before.view());
    boolean keepsRows = projection.keepsRowsOf(earlier);
    if (!wanted.equals(earlier.target(previous.id(), previous))) {
      metadata = MetadataChanges.prepare(target.root(), previous, wanted);
      transaction.metadata(metadata);
      // Mapped columns have just got new physical names.
      keepsRows &=
          previous.columnMappingMode() == ColumnMappingMode.NONE
              && previous.partitionColumns().equals(metadata.partitionColumns());
    }
    FileCopier copier = new FileCopier(source.table(), projection, target, metadata);
    if (keepsRows) {
      return commit(transaction, source, changes(before.view(), commit, copier));
    }
    // A column that was dropped, renamed or replaced changes rows without touching a file.
    List<FileAction> files = new ArrayList<>(copyAll(source, copier));
    before.view().files().drain(file -> files.add(file.remove(System.currentTimeMillis(), true)));
    return commit(transaction, source, files);
  }

  private List<FileAction> copyAll(Snapshot source, FileCopier copier) throws IOException {
    try (CloseableIterator<AddFile> files = source.files()) {
      return CopyJob.run(copier, AllowedFolders.ofSource(config), files);
    }
  }

  private List<FileAction> changes(Snapshot copy, Commit commit, FileCopier copier)
      throws IOException {
    Map<String, RemoveFile> removed = new HashMap<>();
    commit.all(RemoveFile.class).forEach(file -> removed.put(copier.origin(file), file));
    Set<String> outdated = new HashSet<>(removed.keySet());
    List<FileAction> due = new ArrayList<>(commit.all(ChangeFile.class));
    for (AddFile file : commit.all(AddFile.class)) {
      String origin = copier.origin(file);
      RemoveFile before = removed.get(origin);
      if (before != null && !copier.differs(before, file)) {
        // Only hidden rows were deleted, which the recipient is not to notice.
        outdated.remove(origin);
      } else {
        outdated.add(origin);
        due.add(file);
      }
    }
    List<FileAction> written = CopyJob.run(copier, AllowedFolders.ofSource(config), due.iterator());
    boolean dataChange =
        commit.first(ChangeFile.class).isPresent()
            ? written.stream().anyMatch(ChangeFile.class::isInstance)
            : commit.all(FileAction.class).stream().anyMatch(FileAction::dataChange);
    List<FileAction> actions = new ArrayList<>();
    written.forEach(
        file -> actions.add(file instanceof AddFile add ? add.withDataChange(dataChange) : file));
    if (outdated.stream().anyMatch(origin -> origins.contains(origin.hashCode()))) {
      long now = System.currentTimeMillis();
      copy.files()
          .mapNonNull(
              file -> outdated.contains(originOf(file)) ? file.remove(now, dataChange) : null)
          .drain(actions::add);
    }
    return actions;
  }

  private ViewVersion commit(Transaction transaction, Snapshot source, List<FileAction> files) {
    for (FileAction file : files) {
      if (file instanceof AddFile add) {
        origins.add(originOf(add).hashCode());
      }
    }
    return new ViewVersion(
        source,
        transaction
            .add(files)
            .add(new SetTransaction(APP_ID, source.version(), System.currentTimeMillis()))
            .operation("REFRESH", Map.of("sourceVersion", String.valueOf(source.version())))
            .commit()
            .snapshot());
  }

  private static String originOf(AddFile file) {
    return file.tags().getOrDefault(FileCopier.ORIGIN, "");
  }
}
