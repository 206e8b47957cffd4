package dev.flinkdelta.table.internal.change;

import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.IOUtils;
import org.apache.flink.util.InstantiationUtil;

/**
 * Feeds sorted {@link SortRecords} to a {@link ChangeWriter}, and emits its {@link WriteReport}.
 */
final class ApplyOperator extends AbstractStreamOperator<byte[]>
    implements OneInputStreamOperator<RowData, byte[]>, BoundedOneInput {
  private static final long serialVersionUID = 1L;

  private final ChangePlan plan;
  private transient ChangeWriter writer;

  ApplyOperator(ChangePlan plan) {
    this.plan = plan;
  }

  @Override
  public void open() throws Exception {
    super.open();
    writer = new ChangeWriter(plan);
  }

  @Override
  public void processElement(StreamRecord<RowData> element) throws Exception {
    RowData sorted = element.getValue();
    if (SortRecords.isFile(sorted)) {
      writer.startFile(SortRecords.file(sorted));
    } else {
      writer.apply(SortRecords.change(sorted, plan.layout()));
    }
  }

  @Override
  public void endInput() throws Exception {
    output.collect(new StreamRecord<>(InstantiationUtil.serializeObject(writer.finish())));
  }

  @Override
  public void close() throws Exception {
    IOUtils.closeQuietly(writer);
    super.close();
  }
}
