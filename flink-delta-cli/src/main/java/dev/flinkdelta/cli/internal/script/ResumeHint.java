package dev.flinkdelta.cli.internal.script;

import dev.flinkdelta.cli.internal.cluster.EmbeddedCluster;
import dev.flinkdelta.cli.internal.cluster.JobCheckpoints;
import dev.flinkdelta.cli.internal.session.SqlSession;
import dev.flinkdelta.table.internal.sql.SqlText;
import java.util.Optional;

/** Tells the user how to resume a streaming write, since starting it anew repeats its rows. */
final class ResumeHint {
  private final SqlSession session;
  private final EmbeddedCluster cluster;

  ResumeHint(SqlSession session) {
    this.session = session;
    this.cluster = session.cluster();
  }

  /** Follows a statement that ran to its end. A recovery path has then served its purpose. */
  void afterSuccess() {
    if (cluster.takeLastCheckpoints().filter(job -> job.restored() != null).isPresent()) {
      session.resetRecoveryPath();
    }
  }

  /** Follows a statement that failed or was cancelled, and returns the advice, if there is any. */
  Optional<String> afterFailure(ScriptStatement statement) {
    JobCheckpoints job = cluster.takeLastCheckpoints().orElse(null);
    if (job == null || statement.kind() == ScriptStatement.Kind.QUERY) {
      return Optional.empty();
    }
    if (job.completed() == null) {
      // The job got no further than the checkpoint that it started from, if there was one.
      return Optional.ofNullable(job.restored()).map(ResumeHint::resumeFrom);
    }
    if (job.restored() != null) {
      // Rows were written after that checkpoint, so no later job may start from it.
      session.resetRecoveryPath();
    }
    return Optional.of(
        session.keepsCheckpoints()
            ? resumeFrom(job.completed())
            : "No checkpoint was kept, so running this again starts from the beginning and may repeat rows. To make a stream resumable, SET 'execution.checkpointing.dir' before it.");
  }

  private static String resumeFrom(String checkpoint) {
    return "The last checkpoint was kept. To resume without repeating rows, run this just before the same INSERT:\n  SET %s = %s;"
        .formatted(SqlText.string(SqlSession.RECOVERY_PATH), SqlText.string(checkpoint));
  }
}
