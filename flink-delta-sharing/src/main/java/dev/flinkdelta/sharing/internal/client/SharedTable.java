package dev.flinkdelta.sharing.internal.client;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.storage.CloseableIterator;
import dev.flinkdelta.format.internal.read.ReadCounters;
import dev.flinkdelta.rows.internal.options.DeltaOptions;
import dev.flinkdelta.source.internal.reader.TableSplitOpener;
import dev.flinkdelta.source.internal.spec.Query;
import dev.flinkdelta.source.internal.spec.ReadOptions;
import dev.flinkdelta.source.internal.spec.ScanSpec;
import dev.flinkdelta.source.internal.spec.TableAccess;
import dev.flinkdelta.source.internal.spec.Versions;
import dev.flinkdelta.source.internal.split.Cursor;
import dev.flinkdelta.source.internal.split.ScanPosition;
import dev.flinkdelta.source.internal.split.SplitOpener;
import dev.flinkdelta.table.internal.command.PointInTime;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Gives a scan access to a table on a sharing server.
 *
 * @param history whether the server takes requests for a version
 * @param refreshToken the token that asks again for the planned version, when the history is not
 *     shared
 */
record SharedTable(
    Connection connection, SharedName name, boolean history, @Nullable String refreshToken)
    implements TableAccess {

  /** How many commits without files are passed over in the search for the newest one's time. */
  private static final int LOOK_BACK = 20;

  /** Asks the server for the table, and returns a scan of no columns yet. */
  static ScanSpec open(Connection connection, SharedName name, ReadOptions options) {
    TableClient client = new TableClient(new SharingClient(connection, true), name);
    Optional<PointInTime> point =
        options
            .config()
            .getOptional(DeltaOptions.VERSION_AS_OF)
            .<PointInTime>map(PointInTime.Version::new)
            .or(() -> options.time(DeltaOptions.TIMESTAMP_AS_OF).map(PointInTime.Time::new));
    Versions.Latest head = point.map(client::at).orElseGet(client::latest);
    SharedTable table = new SharedTable(connection, name, true, null);
    if (point.isEmpty() && !hasHistory(client, head.version())) {
      ObjectNode query = Json.object().put("limitHint", 1).put("includeRefreshToken", true);
      try (Listing listing = client.snapshot(query)) {
        head = new Versions.Latest(listing.version(), listing.metadata());
        table = new SharedTable(connection, name, false, listing.refreshToken());
      }
      if (!options.readsOneSnapshot()) {
        throw new DeltaException(
            "Cannot follow the commits of "
                + client.table()
                + ": it is shared without its history. Read it once with 'mode' = 'batch' and no"
                + " starting option, or ask the provider to share the history.");
      }
    }
    return new ScanSpec(
        client.table(), table, head.metadata(), head.version(), options, Query.of(List.of()));
  }

  private static boolean hasHistory(TableClient client, long latest) {
    try {
      client.at(new PointInTime.Version(latest));
      return true;
    } catch (RefusedRequestException e) {
      if (!e.isAboutTheRequest()) {
        throw e;
      }
      return false;
    }
  }

  @Override
  public Versions versions(ScanSpec spec) {
    return new SharedVersions(client(spec), spec.options().mode() != ReadOptions.Mode.APPENDS);
  }

  @Override
  public SplitOpener opener(ScanSpec spec, ReadCounters counters) {
    return new SharedOpener(new TableSplitOpener(spec, counters), ScanClient.Wanted.by(this, spec));
  }

  @Override
  public CloseableIterator<AddFile> files(ScanSpec spec) {
    try (Versions versions = versions(spec)) {
      return versions.snapshot(Cursor.atSnapshot(spec.version())).files();
    }
  }

  @Override
  public long startAt(ScanSpec spec, long version) {
    long latest = client(spec).routes().latestVersion();
    if (version > latest + (spec.options().continuous() ? 1 : 0)) {
      throw new DeltaException(
          "Cannot read %s from version %s: its newest version is %s. Choose an earlier one."
              .formatted(spec.table(), version, latest));
    }
    return version;
  }

  @Override
  public long startAt(ScanSpec spec, Instant time) {
    TableClient client = client(spec).routes();
    long latest = client.latestVersion();
    try {
      return client.firstVersionFrom(time);
    } catch (RefusedRequestException e) {
      // A stream must not start from a future time, or it would also emit the commits made before
      // that time.
      boolean mayWait =
          spec.options().continuous() && !time.isAfter(Instant.now().plus(CLOCK_SKEW));
      if (mayWait && e.isAboutTheRequest() && isAfter(time, latest, client)) {
        return latest + 1;
      }
      throw e;
    }
  }

  @Override
  public long endAt(ScanSpec spec, Instant time) {
    TableClient client = client(spec).routes();
    long latest = client.latestVersion();
    long last;
    try {
      last = client.at(new PointInTime.Time(time)).version();
    } catch (RefusedRequestException e) {
      if (!e.isAboutTheRequest() || !isAfter(time, latest, client)) {
        throw e;
      }
      last = latest;
    }
    return last >= latest && time.isAfter(Instant.now()) ? ScanPosition.ENDLESS : last;
  }

  /**
   * Tells whether no rows were committed from a time up to a version. Servers refuse a time after
   * their newest commit just as one before their oldest, and give times only with files.
   */
  private static boolean isAfter(Instant time, long latest, TableClient client) {
    for (long version = latest; version >= Math.max(0, latest - LOOK_BACK); version--) {
      try (CloseableIterator<Listing.Entry> files =
          client.commits(version, version, false).entries()) {
        if (files.hasNext()) {
          long committed = files.next().file().timestamp();
          return committed > 0 && committed < time.toEpochMilli();
        }
      }
    }
    return latest <= LOOK_BACK;
  }

  private ScanClient client(ScanSpec spec) {
    return new ScanClient(ScanClient.Wanted.by(this, spec));
  }

  @Override
  public String toString() {
    return name.toString();
  }
}
