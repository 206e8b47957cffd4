package dev.flinkdelta.table.internal.catalog;

import dev.flinkdelta.core.ConcurrentCommitException;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.metastore.Entry;
import dev.flinkdelta.core.internal.progress.ExpiryMark;
import dev.flinkdelta.core.internal.progress.Watermarks;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.txn.Transaction;
import dev.flinkdelta.table.internal.definition.MaterializedDefinition;
import dev.flinkdelta.table.internal.sql.Lexer;
import dev.flinkdelta.table.internal.sql.Token;
import dev.flinkdelta.table.internal.sql.Tokens;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.flink.table.catalog.ObjectPath;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Removes a materialized table's old rows when its continuous refresh starts without state, as it
 * does after a new query or a failed job, and would write them all a second time.
 *
 * <p>Rows go only if the job is sure to read its input from the start again. They go only once the
 * job is submitted, because until then the gateway may fall back on the old job's savepoint.
 */
final class RefreshRestarts {
  private static final Logger LOG = LoggerFactory.getLogger(RefreshRestarts.class);
  private static final int MAX_ATTEMPTS = 10;
  private static final int MAX_VIEW_DEPTH = 20;

  /** The options that let a stream have passed on rows that a new start would not read. */
  private static final Pattern PARTIAL_INPUT =
      Pattern.compile(
          "consumer-id|starting(Version|Timestamp)|ignore(Deletes|Changes)|skipChangeCommits|partition\\.expiration-time",
          Pattern.CASE_INSENSITIVE);

  private final NameResolver names;

  /** For each table whose job was last planned without state, the version at that time. */
  private final Map<Location, Long> withoutState = new ConcurrentHashMap<>();

  RefreshRestarts(NameResolver names) {
    this.names = names;
  }

  void planned(Snapshot table, boolean hasState) {
    if (hasState) {
      withoutState.remove(table.table().root());
    } else {
      withoutState.put(table.table().root(), table.version());
    }
  }

  void started(TableRef table, MaterializedDefinition definition) {
    Long version = withoutState.remove(table.root());
    if (version == null) {
      return;
    }
    Snapshot planned = table.log().snapshotAt(version);
    Set<String> old = new HashSet<>();
    planned.files().drain(file -> old.add(file.path()));
    if (old.isEmpty()) {
      return;
    } else if (TableProperties.APPEND_ONLY.get(planned.metadata())
        || !readsFromTheStart(definition.query(), 0)) {
      LOG.warn("The refresh of {} starts without state, and its old rows stay.", table);
      return;
    }
    for (int attempt = 1; ; attempt++) {
      try {
        remove(table.log().latest(), version, old);
        return;
      } catch (ConcurrentCommitException e) {
        if (attempt == MAX_ATTEMPTS) {
          throw e;
        }
      }
    }
  }

  /** The new job runs already, so it may have compacted the old files, or added its own. */
  private static void remove(Snapshot latest, long planned, Set<String> old) {
    boolean hasNewRows =
        LongStream.rangeClosed(planned + 1, latest.version())
            .mapToObj(latest.log()::commit)
            .anyMatch(commit -> commit.all(AddFile.class).stream().anyMatch(AddFile::dataChange));
    List<AddFile> files =
        latest.files().mapNonNull(f -> !hasNewRows || old.contains(f.path()) ? f : null).toList();
    long now = System.currentTimeMillis();
    Transaction.on(latest)
        .readsFiles(files)
        .marks((tip, actions) -> Watermarks.of(tip).withdrawn(now))
        .add(files.stream().map(file -> file.remove(now, true)).toList())
        .operation("TRUNCATE", Map.of())
        .metrics(Map.of("numRemovedFiles", files.size()))
        .commit();
  }

  /** Tells whether a query reads only this catalog's Delta tables, and each from its snapshot. */
  private boolean readsFromTheStart(String query, int depth) {
    Set<String> aliases = new HashSet<>();
    for (Tokens sql = Tokens.of(query); !sql.atEnd(); sql.next()) {
      if (sql.peek().is("AS")) {
        aliases.add(sql.peek(1).value());
      }
    }
    for (Tokens sql = Tokens.of(query); !sql.atEnd(); sql.next()) {
      Token first = sql.peek();
      Token before = sql.peek(-1);
      // Flink gives every table three parts, but alias.column.field has three too.
      boolean isTable =
          first.isName()
              && !before.is(".")
              && sql.peek(1).is(".")
              && sql.peek(3).is(".")
              && (Stream.of("FROM", "JOIN", "TABLE").anyMatch(before::is)
                  || !aliases.contains(first.value()))
              && !sql.peek(5).is("(");
      if (isTable
          && !(first.value().equals(names.catalog())
              && isReadFromTheStart(
                  new ObjectPath(sql.peek(2).value(), sql.peek(4).value()), depth))) {
        return false;
      }
    }
    return Lexer.tokenize(query).stream()
        .noneMatch(t -> t.kind() == Token.Kind.HINT && PARTIAL_INPUT.matcher(t.value()).find());
  }

  private boolean isReadFromTheStart(ObjectPath name, int depth) {
    ResolvedName found = names.find(name).orElse(null);
    if (found != null && found.entry() instanceof Entry.View view) {
      return depth < MAX_VIEW_DEPTH
          && readsFromTheStart(ViewQueries.inCatalog(view, names), depth + 1);
    }
    if (found == null || found.table() == null || found.entry() instanceof Entry.Declared) {
      return false;
    }
    Snapshot input = found.table().log().latest();
    return !ExpiryMark.isIn(input)
        && StoredOptions.options(found, input.metadata()).keySet().stream()
            .noneMatch(PARTIAL_INPUT.asPredicate());
  }
}
