package dev.flinkdelta.sink.internal;

import dev.flinkdelta.sink.internal.commit.CommitAction;
import dev.flinkdelta.sink.internal.commit.DeltaCommitter;
import dev.flinkdelta.sink.internal.plan.SinkSpec;
import dev.flinkdelta.sink.internal.state.Committable;
import dev.flinkdelta.sink.internal.write.SinkInput;
import java.io.Serializable;
import org.apache.flink.api.connector.sink2.Committer;
import org.apache.flink.api.connector.sink2.CommitterInitContext;

/**
 * A sink whose appends each hold more than their rows.
 *
 * @param <T> the records
 */
public final class AmendedSink<T> extends SinkTopology<T> {
  private static final long serialVersionUID = 1L;

  @SuppressWarnings("serial") // The constructor takes only one that is serializable.
  private final CommitAction amendment;

  /** The amendment is staged after the rows, anew for each attempt, and may refuse the commit. */
  public <A extends CommitAction & Serializable> AmendedSink(
      SinkSpec spec, SinkInput<T> input, A amendment) {
    super(spec, input);
    this.amendment = amendment;
  }

  @Override
  public Committer<Committable> createCommitter(CommitterInitContext context) {
    return ((DeltaCommitter) super.createCommitter(context)).amendedBy(amendment);
  }
}
