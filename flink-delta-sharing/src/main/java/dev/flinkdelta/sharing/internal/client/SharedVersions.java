package dev.flinkdelta.sharing.internal.client;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Action;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.CommitInfo;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.log.Commit;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.storage.FileInfo;
import dev.flinkdelta.source.internal.spec.Versions;
import dev.flinkdelta.source.internal.split.Cursor;
import dev.flinkdelta.source.internal.split.SplitKey;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Takes a table's versions from a sharing server, many commits at a time. */
final class SharedVersions implements Versions {
  private final ScanClient client;
  private final TableRef table;
  private final boolean readsRemoved;
  private final Map<Long, List<Long>> placesByVersion = new HashMap<>();
  private ScanClient.@Nullable Range range;
  private long latest = -1;
  private @Nullable Thread caller;
  private boolean closed;

  SharedVersions(ScanClient client, boolean readsRemoved) {
    this.client = client;
    this.table = client.routes().table();
    this.readsRemoved = readsRemoved;
  }

  @Override
  public Latest latest() {
    Latest newest = untilClosed(client::latest);
    latest = Math.max(latest, newest.version());
    return newest;
  }

  @Override
  public Contents snapshot(Cursor cursor) {
    // A server need not choose the same files for a limit twice.
    Listing listing = untilClosed(() -> client.snapshot(cursor.version(), cursor.within() == null));
    try {
      if (cursor.within() != null && listing.version() != cursor.version()) {
        throw changedWithoutHistory(table);
      }
      checkResumable(cursor, listing.entries().mapNonNull(Listing.Entry::file));
      return new Contents(
          listing.metadata(),
          listing.timestamp() > 0 ? listing.timestamp() : System.currentTimeMillis(),
          listing
              .entries()
              .mapNonNull(entry -> entry.file().action() instanceof AddFile add ? add : null));
    } catch (RuntimeException e) {
      listing.close();
      throw e;
    }
  }

  @Override
  public Optional<Change> commit(Cursor cursor) {
    return untilClosed(
        () -> exists(cursor.version()) ? Optional.of(change(cursor)) : Optional.empty());
  }

  @Override
  public List<AddFile> addedBy(long version) {
    try {
      return untilClosed(() -> filesOf(version)).stream()
          .map(ListedFile::action)
          .filter(AddFile.class::isInstance)
          .map(AddFile.class::cast)
          .toList();
    } catch (RefusedRequestException e) {
      // The scan meets this refusal again when it reaches that version, and can read the earlier
      // ones first.
      return List.of();
    }
  }

  @Override
  public synchronized void close() {
    closed = true;
    if (caller != null) {
      caller.interrupt();
    } else if (range != null) {
      range.listing().close();
    }
  }

  static DeltaException changedWithoutHistory(TableRef table) {
    return new DeltaException(
        "Cannot go on reading "
            + table
            + ": it changed during the read, and is shared without its history. Run the job again"
            + " from the start, or ask the provider to share the history.");
  }

  private boolean exists(long version) {
    if (version > latest) {
      latest = client.routes().latestVersion();
      if (latest < version - 1 && client.latest().version() < version - 1) {
        // An exception with a cause makes the job restart, which helps if a replica of the server
        // was only lagging.
        throw new DeltaException(
            "Cannot go on with version %s of %s: the server's newest is now %s. If that lasts, start the job again without its state."
                .formatted(version, table, latest),
            new IOException("The table's version went back."));
      }
    }
    return version <= latest;
  }

  private Change change(Cursor cursor) {
    long version = cursor.version();
    List<ListedFile> files = filesOf(version);
    Metadata metadata = Objects.requireNonNull(range).listing().metadataAt(version);
    checkResumable(cursor, files.iterator());
    long time = files.stream().mapToLong(ListedFile::timestamp).max().orElse(0);
    List<Action> actions = new ArrayList<>();
    actions.add(new CommitInfo(Json.object().put("inCommitTimestamp", time)));
    for (ListedFile file : files) {
      if (readsRemoved && file.action().dataChange() && file.action().size() < 0) {
        throw new DeltaException(
            "Cannot read the changes of version %s of %s: the server does not describe the files that it removes. Start after that version."
                .formatted(version, table));
      }
      actions.add(file.action());
    }
    Commit commit = new Commit(version, new FileInfo(table.root(), 0, time, false), actions);
    return new Change(commit, Optional.of(metadata));
  }

  private List<ListedFile> filesOf(long version) {
    if (range == null || version < range.from() || version > range.to()) {
      ScanClient.Range next = client.commits(version, latest);
      if (range != null) {
        range.listing().close();
      }
      range = next;
      placesByVersion.clear();
      next.listing()
          .entries()
          .forEachRemaining(
              entry ->
                  placesByVersion
                      .computeIfAbsent(entry.file().version(), unused -> new ArrayList<>())
                      .add(entry.place()));
    }
    Listing listing = range.listing();
    return placesByVersion.getOrDefault(version, List.of()).stream().map(listing::fileAt).toList();
  }

  /** A version is read in the order of its files' ids, so with other ids rows would be lost. */
  private void checkResumable(Cursor cursor, Iterator<ListedFile> files) {
    SplitKey within = cursor.within();
    if (within == null) {
      return;
    }
    while (files.hasNext()) {
      if (files.next().action().path().equals(within.path())) {
        return;
      }
    }
    throw new DeltaException(
        "Cannot go on with version %s of %s: the server no longer lists the file at which the job stood. Restore it with the 'responseFormat' and the filter that it had, or start it without its state."
            .formatted(cursor.version(), table));
  }

  /** Makes calls that {@link #close} interrupts, since their retries can take minutes. */
  private <T> T untilClosed(Supplier<T> calls) {
    synchronized (this) {
      if (closed) {
        throw new DeltaException("The scan of " + table + " was closed.");
      }
      caller = Thread.currentThread();
    }
    try {
      return calls.get();
    } finally {
      synchronized (this) {
        caller = null;
        if (closed) {
          close();
        }
      }
    }
  }
}
