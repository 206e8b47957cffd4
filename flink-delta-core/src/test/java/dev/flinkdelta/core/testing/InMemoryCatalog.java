package dev.flinkdelta.core.testing;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Action;
import dev.flinkdelta.core.internal.log.CommitOutcome;
import dev.flinkdelta.core.internal.log.RatifiedCommits;
import dev.flinkdelta.core.internal.log.RatifyingBackend;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.storage.FileInfo;
import dev.flinkdelta.core.internal.storage.Location;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/** A catalog of one table that ratifies commits in this JVM's memory. Copies share its state. */
public record InMemoryCatalog(UUID id) implements RatifyingBackend {
  /** The limit that Unity Catalog has. */
  public static final int MAX_UNPUBLISHED = 10;

  private static final Map<UUID, State> TABLES = new ConcurrentHashMap<>();

  private static final class State {
    final NavigableMap<Long, FileInfo> unpublished = new TreeMap<>();
    long tip;
  }

  /** Returns the handle of a table that is yet to be created. */
  public static TableRef reserve(Object path) {
    UUID id = UUID.randomUUID();
    TABLES.put(id, new State());
    return new TableRef(Location.parse(path.toString()), Map.of(), new InMemoryCatalog(id));
  }

  public void drop() {
    TABLES.remove(id);
  }

  private State state(TableRef table) {
    State state = TABLES.get(id);
    if (state == null) {
      throw new DeltaException(table + " was dropped from its catalog");
    }
    return state;
  }

  @Override
  public CommitOutcome ratify(TableRef table, long version, FileInfo staged, List<Action> actions) {
    State state = state(table);
    synchronized (state) {
      if (version <= state.tip) {
        return new CommitOutcome.LostRace();
      } else if (version > state.tip + 1 || state.unpublished.size() == MAX_UNPUBLISHED) {
        return new CommitOutcome.Failed(new IOException("refused version " + version));
      }
      state.tip = version;
      state.unpublished.put(version, staged);
      return new CommitOutcome.Committed(staged);
    }
  }

  @Override
  public void markPublished(TableRef table, long version) {
    State state = state(table);
    synchronized (state) {
      state.unpublished.headMap(version, true).clear();
    }
  }

  @Override
  public RatifiedCommits ratified(TableRef table) {
    State state = state(table);
    synchronized (state) {
      return new RatifiedCommits(state.tip, new TreeMap<>(state.unpublished));
    }
  }
}
