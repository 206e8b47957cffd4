package dev.flinkdelta.table.internal.catalog;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.rows.internal.cut.Cut;
import dev.flinkdelta.rows.internal.cut.CutTable;
import dev.flinkdelta.table.internal.session.Session;
import java.time.Duration;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.table.catalog.ObjectPath;

/**
 * Finds the cuts that names such as {@code shop@cut} stand for, so that a statement reads all its
 * tables at the same one.
 *
 * <p>Flink asks for each table separately, and does not say where a statement starts. So the newest
 * cut is pinned by the first table that asks, until a plan has been made with it. A statement that
 * fails makes no plan, so a pin also lapses. Should that ever leave a plan with two different cuts,
 * the plan is refused.
 */
final class Cuts {
  /** The name under which a database lists its cuts. */
  static final String SYSTEM_TABLE = "$cuts";

  private static final Duration PIN_LAPSES = Duration.ofSeconds(10);

  private final NameResolver names;

  /** By the database's name in lower case. A gateway may run a session's statements in parallel. */
  private final Map<String, Pin> pins = new HashMap<>();

  private final Map<String, Planned> planned = new HashMap<>();

  private record Pin(Cut cut, long nanos) {}

  /** The last plan that was made with a database's newest cut. */
  private record Planned(Session session, long plan, long cutId) {
    boolean isOver() {
      return !session.planId().equals(Optional.of(plan));
    }
  }

  Cuts(NameResolver names) {
    this.names = names;
  }

  /** Returns the cut for a table of a statement. */
  synchronized Cut forStatement(CutName name) {
    if (name.id() != null) {
      return read(name);
    }
    String database = keyOf(name);
    Planned last = planned.get(database);
    Pin pin = pins.get(database);
    if (pin == null
        || (last != null && last.isOver())
        || System.nanoTime() - pin.nanos() > PIN_LAPSES.toNanos()) {
      planned.remove(database);
      pin = new Pin(read(name), System.nanoTime());
      pins.put(database, pin);
    }
    return pin.cut();
  }

  /** Notes that a table at the newest cut is part of a plan, if one is being made. */
  synchronized void noteInPlan(Session session, CutName name, long cutId) {
    Long plan = session.planId().orElse(null);
    Planned other =
        plan == null ? null : planned.put(keyOf(name), new Planned(session, plan, cutId));
    if (other != null && !other.isOver() && other.cutId() != cutId) {
      pins.remove(keyOf(name));
      throw new DeltaException(
          "Cannot read `%s@cut`: its tables were named at different times, and stand for the cuts %d and %d. Run the statement again, or name one cut, as in `%s@cut%d`."
              .formatted(name.database(), other.cutId(), cutId, name.database(), cutId));
    }
  }

  Cut read(CutName name) {
    Snapshot cuts =
        table(name.database()).map(ResolvedName::table).map(t -> t.log().latest()).orElse(null);
    long newest = cuts == null ? 0 : CutTable.newestId(cuts);
    if (cuts == null || newest == 0) {
      throw new DeltaException(
          "The database `%s` has no cut. A mirroring sink records one with each checkpoint that has changes."
              .formatted(name.database()));
    }
    Cut cut = CutTable.read(cuts, name.id() == null ? newest : name.id());
    if (cut.members().isEmpty()) {
      throw new DeltaException(
          "The database `%s` has no cut %d. The newest is %d, and `%s`.`%s` lists those that are kept."
              .formatted(name.database(), cut.id(), newest, name.database(), SYSTEM_TABLE));
    }
    return cut;
  }

  Optional<ResolvedName> table(String database) {
    return names.find(new ObjectPath(database, CutTable.NAME));
  }

  private static String keyOf(CutName name) {
    return name.database().toLowerCase(Locale.ROOT);
  }
}
