package dev.flinkdelta.table.internal.change;

import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.txn.Transaction;
import dev.flinkdelta.rows.internal.commit.RowCommit;
import dev.flinkdelta.rows.internal.options.DeltaOptions;
import dev.flinkdelta.rows.internal.statement.ReadCheck;
import dev.flinkdelta.rows.internal.statement.StatementChange;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.InstantiationUtil;

/**
 * Commits all tasks' reports as one version, or none if neither a row nor the schema changed.
 *
 * <p>Files are left in place after a failure: another attempt of this task may yet commit them.
 */
final class CommitOperator extends AbstractStreamOperator<byte[]>
    implements OneInputStreamOperator<byte[], byte[]>, BoundedOneInput {
  private static final long serialVersionUID = 1L;

  private final ChangePlan plan;
  private transient List<WriteReport> reports;

  CommitOperator(ChangePlan plan) {
    this.plan = plan;
  }

  @Override
  public void open() throws Exception {
    super.open();
    reports = new ArrayList<>();
  }

  @Override
  public void processElement(StreamRecord<byte[]> element) throws Exception {
    reports.add(
        InstantiationUtil.deserializeObject(
            element.getValue(), WriteReport.class.getClassLoader()));
  }

  @Override
  public void endInput() throws Exception {
    List<ClauseEffect> effects = plan.layout().effects();
    WriteReport total = WriteReport.sum(reports, effects.size());
    boolean evolves = plan.layout().schemaChange() != null;
    if (total.actions().isEmpty() && !evolves) {
      return;
    }
    Snapshot read = plan.snapshot();
    StatementReads reads = plan.reads();
    ReadCheck check =
        new ReadCheck(
            read,
            reads.rows(),
            reads.alone(),
            plan.options().get(DeltaOptions.SINK_ISOLATION_LEVEL),
            plan.zone());
    Transaction txn =
        plan.operation()
            .begin(read, plan.options(), total.metrics(effects, plan.layout().merge()))
            .tag("flink.jobId", getRuntimeContext().getJobInfo().getJobId().toString());
    if (evolves) {
      txn.metadata(plan.metadata());
    }
    new RowCommit(plan.table())
        .commit(txn, new StatementChange(read, total.actions(), check, reads.oldestVersion()));
  }
}
