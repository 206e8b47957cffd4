package dev.flinkdelta.source;

import dev.flinkdelta.source.internal.ScanSource;
import org.apache.flink.annotation.Public;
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
import org.apache.flink.core.fs.Path;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.streaming.api.lineage.LineageVertex;
import org.apache.flink.streaming.api.lineage.LineageVertexProvider;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;

/**
 * Reads a Delta table exactly once, with the schema in its log.
 *
 * <pre>{@code
 * DeltaSource source = DeltaSource.forContinuousRowData(path).startingVersion(3).build();
 * env.fromSource(source, WatermarkStrategy.noWatermarks(), "events");
 * }</pre>
 *
 * <p>Its splits and its enumerator's state are opaque.
 */
@Public
public final class DeltaSource
    implements Source<RowData, SourceSplit, Object>,
        ResultTypeQueryable<RowData>,
        DynamicParallelismInference,
        LineageVertexProvider {
  private static final long serialVersionUID = 1L;

  private final ScanSource scan;

  DeltaSource(ScanSource scan) {
    this.scan = scan;
  }

  /**
   * Starts a source that reads one version of a table, or a range of its commits, and then ends. By
   * default it reads the newest version.
   *
   * @param tablePath the table's folder or URI, such as {@code s3://lake/events}
   * @return a builder for the source's other settings
   */
  public static DeltaSourceBuilder forBoundedRowData(String tablePath) {
    return new DeltaSourceBuilder(tablePath, false);
  }

  /**
   * Does the same as {@link #forBoundedRowData(String)} for a Flink path.
   *
   * @param tablePath the table's folder
   * @return a builder for the source's other settings
   */
  public static DeltaSourceBuilder forBoundedRowData(Path tablePath) {
    return forBoundedRowData(tablePath.toString());
  }

  /**
   * Starts a source that reads a table's rows and then follows its commits.
   *
   * <p>By default a commit that updates or deletes rows fails the job. To follow such a table, use
   * {@link DeltaSourceBuilder#buildChangelog}, {@link DeltaSourceBuilder#readChangeFeed} or {@link
   * DeltaSourceBuilder#skipChangeCommits}.
   *
   * @param tablePath the table's folder or URI, such as {@code s3://lake/events}
   * @return a builder for the source's other settings
   */
  public static DeltaSourceBuilder forContinuousRowData(String tablePath) {
    return new DeltaSourceBuilder(tablePath, true);
  }

  /**
   * Does the same as {@link #forContinuousRowData(String)} for a Flink path.
   *
   * @param tablePath the table's folder
   * @return a builder for the source's other settings
   */
  public static DeltaSourceBuilder forContinuousRowData(Path tablePath) {
    return forContinuousRowData(tablePath.toString());
  }

  /** Returns the names and types of the fields of the rows that this source emits. */
  public RowType rowType() {
    return scan.spec().rowType();
  }

  @Override
  public Boundedness getBoundedness() {
    return scan.getBoundedness();
  }

  @Override
  public SplitEnumerator<SourceSplit, Object> createEnumerator(
      SplitEnumeratorContext<SourceSplit> context) throws Exception {
    return opaque().createEnumerator(context);
  }

  @Override
  public SplitEnumerator<SourceSplit, Object> restoreEnumerator(
      SplitEnumeratorContext<SourceSplit> context, Object state) throws Exception {
    return opaque().restoreEnumerator(context, state);
  }

  @Override
  public SourceReader<RowData, SourceSplit> createReader(SourceReaderContext context)
      throws Exception {
    return opaque().createReader(context);
  }

  @Override
  public SimpleVersionedSerializer<SourceSplit> getSplitSerializer() {
    return opaque().getSplitSerializer();
  }

  @Override
  public SimpleVersionedSerializer<Object> getEnumeratorCheckpointSerializer() {
    return opaque().getEnumeratorCheckpointSerializer();
  }

  @Override
  public TypeInformation<RowData> getProducedType() {
    return scan.getProducedType();
  }

  @Override
  public int inferParallelism(Context context) {
    return scan.inferParallelism(context);
  }

  @Override
  public LineageVertex getLineageVertex() {
    return scan.getLineageVertex();
  }

  // Flink only ever hands back the splits and states that the scan itself made.
  @SuppressWarnings("unchecked")
  private Source<RowData, SourceSplit, Object> opaque() {
    return (Source<RowData, SourceSplit, Object>) (Source<RowData, ?, ?>) scan;
  }
}
