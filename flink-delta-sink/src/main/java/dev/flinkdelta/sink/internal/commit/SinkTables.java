package dev.flinkdelta.sink.internal.commit;

import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.metastore.ObjectName;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.rows.internal.cut.CutTable;
import dev.flinkdelta.sink.internal.plan.SinkCatalog;
import dev.flinkdelta.sink.internal.plan.SinkSpec;
import dev.flinkdelta.sink.internal.state.Route;
import dev.flinkdelta.sink.internal.state.SinkTable;
import dev.flinkdelta.sink.internal.state.WriteBasis;
import dev.flinkdelta.sink.internal.state.WriteResult;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The gather's knowledge of the tables that it reaches by name, and of the cuts that are due. */
final class SinkTables {
  private final SinkSpec spec;
  private final Map<Location, SinkTable> tables = new LinkedHashMap<>();
  private final Map<String, Snapshot> cutTables = new HashMap<>();
  private boolean torn;
  private boolean endedTorn;
  private boolean renewAll;

  SinkTables(SinkSpec spec, List<SinkTable> state) {
    this.spec = spec;
    state.forEach(table -> tables.put(table.location(), table));
  }

  List<SinkTable> state() {
    return List.copyOf(tables.values());
  }

  /** Takes note of a result. Returns false if it is for no table. */
  boolean note(WriteResult result) {
    if (result.route() instanceof Route.Table route) {
      boolean dropped =
          isDropped(result.table()) || (route.erasure() != null && route.erasure().dropsTable());
      tables.put(
          result.table(), new SinkTable(result.table(), route.name(), spec.recordsCuts(), dropped));
    }
    torn |= result.route() instanceof Route.Torn;
    return !(result.route() instanceof Route.Torn);
  }

  /** Makes the sink know a table's handle. Returns false if the catalog no longer has the table. */
  boolean resolve(Location location) {
    SinkTable table = tables.get(location);
    return table == null || spec.requireCatalog().resolve(table.name(), location);
  }

  /** Tells whether the mirrored database has ever dropped a table, so that it may be replaced. */
  boolean isDropped(Location location) {
    SinkTable table = tables.get(location);
    return table != null && table.dropped();
  }

  /**
   * Has the next cuts take the newest version of every table. An idle table is compacted and
   * vacuumed too, which in the end leaves its old version unreadable.
   */
  void renewCuts() {
    renewAll = spec.recordsCuts();
  }

  /** Ends a checkpoint, and returns a result for each database that is to get a cut. */
  List<WriteResult> cuts(boolean endOfInput) {
    // Nothing can complete a transaction that was torn when the input ended.
    endedTorn |= torn && endOfInput;
    boolean whole = !torn && !endedTorn;
    torn = false;
    if (!whole) {
      return List.of();
    }
    Map<String, List<SinkTable>> due = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (SinkTable table : state()) {
      if (table.awaitsCut() || (renewAll && !table.name().name().equals(CutTable.NAME))) {
        due.computeIfAbsent(table.name().database(), name -> new ArrayList<>()).add(table);
        tables.put(
            table.location(),
            new SinkTable(table.location(), table.name(), false, table.dropped()));
      }
    }
    renewAll = false;
    return due.entrySet().stream().map(each -> cut(each.getKey(), each.getValue())).toList();
  }

  private WriteResult cut(String database, List<SinkTable> changed) {
    ObjectName name = new ObjectName(database, CutTable.NAME);
    SinkCatalog catalog = spec.requireCatalog();
    Snapshot cuts =
        cutTables.computeIfAbsent(
            database,
            absent ->
                catalog
                    .find(name)
                    .orElseGet(() -> catalog.create(name, CutTable.definition()))
                    .log()
                    .latest());
    Location location = cuts.table().root();
    tables.put(location, new SinkTable(location, name, false, false));
    return new WriteResult(
        location, WriteBasis.appendTo(cuts), List.of(), List.of(), new Route.Cut(name, changed));
  }
}
