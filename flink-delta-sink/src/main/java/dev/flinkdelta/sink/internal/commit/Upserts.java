package dev.flinkdelta.sink.internal.commit;

import dev.flinkdelta.core.internal.action.FileAction;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.DeltaLog;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.txn.CommitResult;
import dev.flinkdelta.core.internal.txn.Transaction;
import dev.flinkdelta.format.internal.write.WriteOptions;
import dev.flinkdelta.rows.internal.options.DeltaOptions;
import dev.flinkdelta.sink.internal.plan.SchemaDrift;
import dev.flinkdelta.sink.internal.plan.SinkSpec;
import dev.flinkdelta.sink.internal.state.Committable;
import dev.flinkdelta.sink.internal.state.WriteResult;
import dev.flinkdelta.sink.internal.upsert.UpsertCommitter;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** Commits one table's upserts. It remembers the table's files from commit to commit. */
final class Upserts implements CommitAction {
  private final SinkSpec spec;
  private final UpsertCommitter committer;

  Upserts(DeltaLog log, SinkSpec spec, Metadata metadata) {
    WriteOptions options = WriteOptions.DEFAULT.withTargetFileSize(spec.targetFileSize(metadata));
    this.spec = spec;
    this.committer =
        new UpsertCommitter(
            log,
            options,
            spec.zone(),
            new LateLetters(spec, log.table()),
            DeltaOptions.retryPolicy(spec.options()));
  }

  @Override
  public void stage(Transaction transaction, Snapshot snapshot, Committable committable)
      throws IOException {
    if (committable.streaming()) {
      transaction.operation(
          "STREAMING UPDATE",
          Map.of(
              "outputMode", "Update",
              "queryId", committable.after().appId(),
              "epochId", String.valueOf(committable.version())));
    } else {
      transaction.operation("WRITE", Map.of("mode", "Upsert"));
    }
    Metadata metadata = SchemaDrift.metadataToCommit(snapshot, committable.results());
    committer.stage(
        transaction, spec.withFileSettings(metadata), committable.files(), committable.upserts());
  }

  @Override
  public void landed(CommitResult result) {
    committer.landed(result.commit());
  }

  @Override
  public void close() {
    committer.close();
  }

  /** Returns an overwrite's committable as plain new files, which hold each key once. */
  Committable asNewFiles(Committable overwrite) throws IOException {
    List<FileAction> files =
        committer.resolveAlone(
            overwrite.basis().metadata(), overwrite.files(), overwrite.upserts());
    return new Committable(
        overwrite.after(),
        overwrite.version(),
        overwrite.commitId(),
        overwrite.createdAt(),
        overwrite.streaming(),
        List.of(new WriteResult(overwrite.table(), overwrite.basis(), files, List.of())));
  }
}
