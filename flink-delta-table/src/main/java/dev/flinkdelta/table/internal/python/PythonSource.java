package dev.flinkdelta.table.internal.python;

import dev.flinkdelta.source.DeltaSource;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.DynamicParallelismInference;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SourceSplit;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.api.java.typeutils.ResultTypeQueryable;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.streaming.api.lineage.LineageVertex;
import org.apache.flink.streaming.api.lineage.LineageVertexProvider;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.Row;

/**
 * A {@link DeltaSource} that emits rows which a Python function can take. It converts inside the
 * source because PyFlink's {@code from_source} offers no place for a second operator.
 */
public final class PythonSource
    implements Source<Row, SourceSplit, Object>,
        ResultTypeQueryable<Row>,
        DynamicParallelismInference,
        LineageVertexProvider {
  private static final long serialVersionUID = 1L;

  private final DeltaSource source;
  private final TypeInformation<Row> producedType;
  private final DataType boundType;

  public PythonSource(String table, DeltaSource source) {
    PythonTypes types = new PythonTypes(table);
    this.source = source;
    this.producedType = types.forReading(source.rowType());
    this.boundType = types.bind(source.rowType(), producedType);
  }

  public RowType rowType() {
    return source.rowType();
  }

  @Override
  public TypeInformation<Row> getProducedType() {
    return producedType;
  }

  @Override
  public SourceReader<Row, SourceSplit> createReader(SourceReaderContext context) throws Exception {
    return new PythonReader(source.createReader(context), new RowConverter(boundType));
  }

  @Override
  public Boundedness getBoundedness() {
    return source.getBoundedness();
  }

  @Override
  public SplitEnumerator<SourceSplit, Object> createEnumerator(
      SplitEnumeratorContext<SourceSplit> context) throws Exception {
    return source.createEnumerator(context);
  }

  @Override
  public SplitEnumerator<SourceSplit, Object> restoreEnumerator(
      SplitEnumeratorContext<SourceSplit> context, Object state) throws Exception {
    return source.restoreEnumerator(context, state);
  }

  @Override
  public SimpleVersionedSerializer<SourceSplit> getSplitSerializer() {
    return source.getSplitSerializer();
  }

  @Override
  public SimpleVersionedSerializer<Object> getEnumeratorCheckpointSerializer() {
    return source.getEnumeratorCheckpointSerializer();
  }

  @Override
  public int inferParallelism(Context context) {
    return source.inferParallelism(context);
  }

  @Override
  public LineageVertex getLineageVertex() {
    return source.getLineageVertex();
  }
}
