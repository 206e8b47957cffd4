package dev.flinkdelta.table.internal.clone;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.DeletionVector;
import dev.flinkdelta.core.internal.action.FileKey;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.dv.MovedVectors;
import dev.flinkdelta.core.internal.expr.Predicate;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.progress.Watermarks;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.txn.Transaction;
import dev.flinkdelta.sink.internal.plan.TableCreation;
import dev.flinkdelta.table.internal.definition.TypeSyntax;
import dev.flinkdelta.table.internal.maintenance.FileCopy;
import dev.flinkdelta.table.internal.option.DeclaredOptions;
import dev.flinkdelta.table.internal.session.DeltaCatalog;
import dev.flinkdelta.table.internal.session.FlinkTables;
import dev.flinkdelta.table.internal.session.PathCatalog;
import dev.flinkdelta.table.internal.session.Session;
import dev.flinkdelta.table.internal.sql.RowsResult;
import dev.flinkdelta.table.internal.sql.SqlText;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.types.DataType;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/**
 * Makes a table with the rows and the definition of another, in one commit. A shallow clone's log
 * names the source's files where they are, and a deep clone has copies of them.
 *
 * <p>The clone is a table of its own. It has a new id and history and gives out its own row ids,
 * and it takes no {@code txn} entry: the source's streams have not written to it.
 *
 * @param properties those of TBLPROPERTIES, among which may be options and {@code table-path}
 */
public record CloneCommand(boolean shallow, IfExists ifExists, Map<String, String> properties) {
  /** The result's type, with Spark's columns. */
  private static final DataType RESULT =
      TypeSyntax.parse(
          "ROW<source_table_size BIGINT, source_num_of_files BIGINT, num_removed_files BIGINT,"
              + " num_copied_files BIGINT, removed_files_size BIGINT, copied_files_size BIGINT>");

  /** What to do if the clone's name is taken. */
  public enum IfExists {
    FAIL,
    IGNORE,
    REPLACE
  }

  /** Returns one row of counts, or none if the table exists and is to be left as it is. */
  public TableResult execute(
      TableEnvironment env, List<String> name, Supplier<CloneSource> source) {
    ObjectIdentifier id = FlinkTables.qualify(env, PathCatalog.qualify(env, name));
    DeltaCatalog catalog =
        FlinkTables.deltaCatalog(env, id.getCatalogName())
            .orElseThrow(
                () ->
                    new DeltaException(
                        "Cannot clone to %s: its catalog is not a Delta catalog. Name the clone by its folder, as in CREATE TABLE delta.`/path` SHALLOW CLONE s."
                            .formatted(id.asSummaryString())));
    DeclaredOptions declared = DeclaredOptions.withOwnProperties(properties);
    List<Row> rows = new ArrayList<>();
    if (ifExists == IfExists.REPLACE || !catalog.tableExists(id.toObjectPath())) {
      CloneSource from = source.get();
      catalog.writeTable(
          id.toObjectPath(),
          declared,
          (target, overrides) -> rows.add(run(Session.of(env), from, target, overrides, declared)));
    } else if (ifExists == IfExists.FAIL) {
      throw new DeltaException(
          "Cannot clone to %s: it already exists. Use CREATE OR REPLACE TABLE."
              .formatted(id.getObjectName()));
    }
    return RowsResult.of(RESULT, rows);
  }

  private Row run(
      Session session,
      CloneSource source,
      TableRef target,
      Map<String, String> overrides,
      DeclaredOptions declared) {
    Snapshot replaced = target.log().latestIfExists().orElse(null);
    if (replaced != null && ifExists != IfExists.REPLACE) {
      throw CloneChecks.refusal(
          source,
          target,
          "that folder already holds a Delta table. Use CREATE OR REPLACE TABLE, or another location");
    }
    CloneChecks.requireApart(source, target);
    TableCreation.requireNoStrangeFiles(target);
    Metadata metadata = ClonedMetadata.of(source, target, overrides, replaced);
    CloneChecks.requireWritable(source, target, metadata, declared);
    Transaction transaction =
        replaced == null
            ? Transaction.create(target.log(), metadata)
            : replacing(replaced, metadata);
    CloneChecks.requireFiles(source, target, shallow);

    List<AddFile> existing = replaced == null ? List.of() : replaced.files().toList();
    DeepCopies deep = new DeepCopies(source.table(), target, metadata, existing);
    List<AddFile> files =
        source.files().stream()
            .map(file -> shallow ? borrowed(source.table(), target, file) : deep.plan(file))
            .toList();
    List<AddFile> removed =
        stage(transaction, target, existing, files, TableProperties.ROW_TRACKING.get(metadata));
    if (replaced == null && !deep.copies().isEmpty()) {
      TableCreation.claimFolder(target);
    }

    Map<String, Long> metrics = new LinkedHashMap<>();
    metrics.put("sourceTableSize", source.bytes());
    metrics.put("sourceNumOfFiles", (long) files.size());
    metrics.put("numRemovedFiles", (long) removed.size());
    metrics.put("numCopiedFiles", (long) deep.copies().size());
    metrics.put("removedFilesSize", removed.stream().mapToLong(AddFile::size).sum());
    metrics.put("copiedFilesSize", FileCopy.runAll(session, source.table(), target, deep.copies()));
    transaction
        .operation(
            "CLONE",
            Map.of(
                "source",
                    (source.version() < 0 ? "parquet." : "delta.")
                        + SqlText.name(source.table().toString()),
                "sourceVersion", String.valueOf(source.version()),
                "isShallow", String.valueOf(shallow)))
        .metrics(metrics)
        .commit();
    return Row.of(metrics.values().toArray());
  }

  private static Transaction replacing(Snapshot replaced, Metadata metadata) {
    Transaction transaction =
        Transaction.on(replaced)
            .reads(Predicate.TRUE)
            .marks((tip, actions) -> Watermarks.of(tip).withdrawn(System.currentTimeMillis()))
            .metadata(metadata);
    return transaction.dropClustering();
  }

  /** Adds the difference between two sets of files, and returns those that leave the table. */
  private static List<AddFile> stage(
      Transaction transaction,
      TableRef target,
      List<AddFile> existing,
      List<AddFile> files,
      boolean tracksRows) {
    Map<String, AddFile> leaving = new LinkedHashMap<>();
    existing.forEach(file -> leaving.put(FileKey.of(target.root(), file).path(), file));
    long now = System.currentTimeMillis();
    for (AddFile file : files) {
      FileKey key = FileKey.of(target.root(), file);
      AddFile old = leaving.remove(key.path());
      if (old == null) {
        transaction.add(file);
        continue;
      }
      // Other engines compare paths as text, so a file that stays keeps its spelling.
      AddFile again = moved(file, old.path(), file.deletionVector());
      Long firstRowId = old.baseRowId();
      boolean isSame = key.equals(FileKey.of(target.root(), old));
      if (!isSame) {
        transaction.add(old.remove(now, true));
        transaction.add(
            firstRowId == null
                ? again
                : again.withRowIds(
                    firstRowId, Objects.requireNonNull(old.defaultRowCommitVersion())));
      } else if (firstRowId == null && tracksRows) {
        transaction.add(again.withDataChange(false));
      }
    }
    leaving.values().forEach(file -> transaction.add(file.remove(now, true)));
    transaction.readsFiles(existing);
    return List.copyOf(leaving.values());
  }

  private static AddFile borrowed(TableRef source, TableRef target, AddFile file) {
    Location data = source.root().resolve(file.path());
    DeletionVector vector = file.deletionVector();
    // The source may itself be a shallow clone of the table that it replaces.
    String path = target.root().relativize(data).map(Location::escape).orElseGet(data::toLogPath);
    return moved(
        file,
        path,
        vector == null ? null : MovedVectors.seenFrom(target.root(), source.root(), vector));
  }

  /** Returns a file as a new one of another table, which gives it its row ids. */
  static AddFile moved(AddFile file, String path, @Nullable DeletionVector vector) {
    return new AddFile(
        path,
        file.partitionValues(),
        file.size(),
        file.modificationTime(),
        true,
        file.stats(),
        file.tags(),
        vector,
        null,
        null,
        file.clusteringProvider());
  }
}
