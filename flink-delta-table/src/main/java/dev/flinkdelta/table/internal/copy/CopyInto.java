package dev.flinkdelta.table.internal.copy;

import dev.flinkdelta.core.ConcurrentCommitException;
import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.progress.LoadedFileMark;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.storage.StoreCalls;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import dev.flinkdelta.rows.internal.index.PrimaryKeys;
import dev.flinkdelta.rows.internal.options.DeltaOptions;
import dev.flinkdelta.rows.internal.options.ValidatedOptions;
import dev.flinkdelta.sink.internal.AmendedSink;
import dev.flinkdelta.sink.internal.evolve.RecordLimits;
import dev.flinkdelta.sink.internal.plan.SinkSpec;
import dev.flinkdelta.sink.internal.plan.WritePlanner;
import dev.flinkdelta.sink.internal.state.WriteMode;
import dev.flinkdelta.sink.internal.write.RowInput;
import dev.flinkdelta.table.internal.definition.TypeSyntax;
import dev.flinkdelta.table.internal.maintenance.JobMessages;
import dev.flinkdelta.table.internal.session.NamedTable;
import dev.flinkdelta.table.internal.session.Session;
import dev.flinkdelta.table.internal.sql.RowsResult;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.table.catalog.UniqueConstraint;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.Row;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Loads the files that a table has not loaded yet, in one batch job and one commit.
 *
 * <pre>
 * files ─► read (N) ─► the table's sink ─► one version, with a txn entry for each file
 * </pre>
 */
public final class CopyInto {
  private static final Logger LOG = LoggerFactory.getLogger(CopyInto.class);
  private static final String RESULT_TYPE =
      "ROW<num_affected_rows BIGINT, num_inserted_rows BIGINT, num_loaded_files BIGINT, num_skipped_files BIGINT, num_skipped_changed_files BIGINT>";

  private final Session session;
  private final NamedTable table;
  private final Configuration options = new Configuration();
  private final TableRef source;
  private final CopySettings settings;
  private final List<SourceFile> listed;

  private CopyInto(Session session, NamedTable table, Snapshot snapshot, CopyRequest request) {
    this.session = session;
    this.table = table;
    table
        .options()
        .forEach(
            (key, value) ->
                ValidatedOptions.find(key)
                    .ifPresent(option -> ValidatedOptions.set(options, option, value)));
    // A bad row stops the load, whatever the table's streams do with one.
    options.removeConfig(DeltaOptions.SINK_DEAD_LETTER_PATH);
    settings =
        CopySettings.of(request, snapshot.schema(), session.zone(), RecordLimits.of(options));
    options.set(DeltaOptions.MERGE_SCHEMA, settings.mergeSchema());
    source = table.ref().at(Location.parse(request.source()));
    listed =
        StoreCalls.read(
            source.root(),
            () ->
                new SourceListing(source.storage(), settings.recursive())
                    .list(source.root(), request.files(), request.pattern()));
  }

  public static TableResult run(Session session, NamedTable table, CopyRequest request) {
    Snapshot snapshot = table.latest();
    snapshot.checkWritable();
    CopyInto copy;
    try {
      copy = new CopyInto(session, table, snapshot, request);
    } catch (DeltaException e) {
      throw new DeltaException("Cannot copy into " + table.ref() + ". " + e.getMessage(), e);
    }
    return RowsResult.of(TypeSyntax.parse(RESULT_TYPE), List.of(copy.load(snapshot)));
  }

  /** Each lost race leaves fewer files to load, so this ends. */
  private Row load(Snapshot snapshot) {
    List<SourceFile> files = unloaded(snapshot);
    try {
      long rows = files.isEmpty() ? 0 : runJob(snapshot, files);
      return Row.of(
          rows,
          rows,
          (long) files.size(),
          (long) listed.size() - files.size(),
          countChanged(snapshot));
    } catch (ConcurrentCommitException e) {
      Snapshot latest = table.latest();
      if (unloaded(latest).size() >= files.size()) {
        throw e;
      }
      LOG.info(
          "Another statement loaded some of the same files into {}. The rest is read again.",
          table);
      return load(latest);
    }
  }

  private List<SourceFile> unloaded(Snapshot snapshot) {
    return listed.stream()
        .filter(
            file ->
                settings.force() || LoadedFileMark.loadedSize(snapshot, file.location()).isEmpty())
        // Dealing the largest files first evens out the tasks.
        .sorted(Comparator.comparingLong(SourceFile::size).reversed())
        .toList();
  }

  private long countChanged(Snapshot snapshot) {
    long changed = 0;
    for (SourceFile file : settings.force() ? List.<SourceFile>of() : listed) {
      if (LoadedFileMark.loadedSize(snapshot, file.location())
          .filter(size -> size != file.size())
          .isPresent()) {
        LOG.warn(
            "{} has changed since it was loaded into {}, and is not loaded again.",
            file.location(),
            table);
        changed++;
      }
    }
    return changed;
  }

  private long runJob(Snapshot snapshot, List<SourceFile> files) {
    List<String> declaredKey =
        table.schema().getPrimaryKey().map(UniqueConstraint::getColumns).orElse(List.of());
    Metadata definition =
        declaredKey.isEmpty()
            ? snapshot.metadata()
            : PrimaryKeys.define(snapshot.metadata(), declaredKey);
    CopyPlan plan = CopyPlan.of(table.ref(), source, definition, settings, session.zone());
    SelectedKeys.check(session, plan, files, listed);
    SinkSpec sink =
        new SinkSpec(
            table.ref(),
            options,
            definition.withSchema(plan.columns()),
            WriteMode.APPEND,
            session.zone());
    if (settings.mergeSchema()) {
      Metadata grown =
          WritePlanner.merge(sink, table.ref(), definition, NewColumns.of(session, plan, files));
      plan = CopyPlan.of(table.ref(), source, grown, settings, session.zone());
    }
    RowType type = FlinkTypes.toFlink(plan.columns());
    StreamExecutionEnvironment env = session.batchEnvironment();
    env.getConfig().enableObjectReuse();
    int readers = Math.min(files.size(), Math.max(1, env.getParallelism()));
    JobMessages.deal(env, files)
        .flatMap(new FileLoader(plan), InternalTypeInfo.of(type))
        .name("Read " + source)
        .setParallelism(readers)
        .sinkTo(
            new AmendedSink<>(
                sink,
                new RowInput(type),
                new LoadedFiles(source.toString(), files, settings.force())))
        .name("Delta(" + table.ref() + ")")
        .setParallelism(options.getOptional(DeltaOptions.SINK_PARALLELISM).orElse(readers));
    Long rows =
        Session.execute(env, "COPY INTO " + table.ref()).getAccumulatorResult(FileLoader.ROW_COUNT);
    return Objects.requireNonNullElse(rows, 0L);
  }
}
