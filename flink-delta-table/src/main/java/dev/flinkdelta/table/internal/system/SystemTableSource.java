package dev.flinkdelta.table.internal.system;

import dev.flinkdelta.core.internal.log.TableRef;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.ProviderContext;
import org.apache.flink.table.connector.RuntimeConverter;
import org.apache.flink.table.connector.source.DataStreamScanProvider;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.Collector;

/**
 * Reads a system table at one version, in one task. All rows follow from a single input element, so
 * no checkpoint can fall between them.
 */
public record SystemTableSource(TableRef table, long version, SystemTable facet)
    implements ScanTableSource {

  @Override
  public ChangelogMode getChangelogMode() {
    return ChangelogMode.insertOnly();
  }

  @Override
  public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
    TypeInformation<RowData> type = context.createTypeInformation(facet.rowType());
    Scan scan = new Scan(table, facet, context.createDataStructureConverter(facet.rowType()));
    return new DataStreamScanProvider() {
      @Override
      public DataStream<RowData> produceDataStream(
          ProviderContext provider, StreamExecutionEnvironment env) {
        return env.fromData(version)
            .setParallelism(1)
            .name("Version of " + table)
            .flatMap(scan, type)
            .setParallelism(1)
            .name(asSummaryString());
      }

      @Override
      public boolean isBounded() {
        return true;
      }
    };
  }

  @Override
  public DynamicTableSource copy() {
    return this;
  }

  @Override
  public String asSummaryString() {
    return "Delta " + facet.getClass().getSimpleName();
  }

  private static final class Scan extends RichFlatMapFunction<Long, RowData> {
    private static final long serialVersionUID = 1L;

    private final TableRef table;
    private final SystemTable facet;
    private final DataStructureConverter converter;

    Scan(TableRef table, SystemTable facet, DataStructureConverter converter) {
      this.table = table;
      this.facet = facet;
      this.converter = converter;
    }

    @Override
    public void open(OpenContext context) {
      converter.open(RuntimeConverter.Context.create(getRuntimeContext().getUserCodeClassLoader()));
    }

    @Override
    public void flatMap(Long version, Collector<RowData> out) {
      facet.scan(
          table.log().snapshotAt(version), row -> out.collect((RowData) converter.toInternal(row)));
    }
  }
}
