package dev.flinkdelta.benchmarks.data;

import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.connector.source.util.ratelimit.RateLimiterStrategy;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.connector.datagen.source.DataGeneratorSource;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.connector.source.SourceProvider;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.types.DataType;

/** Offers a dataset of this JVM to SQL. */
public final class GeneratedTable implements DynamicTableSourceFactory {
  private static final Map<String, Input> INPUTS = new ConcurrentHashMap<>();

  private record Input(Dataset dataset, long rows, RateLimiterStrategy<?> rate, int readers) {}

  /** Declares a table of a dataset's first rows, and returns its name. */
  public static String create(TableEnvironment env, String name, Dataset dataset, long rows) {
    return create(env, name, dataset, rows, RateLimiterStrategy.noOp());
  }

  public static String create(
      TableEnvironment env, String name, Dataset dataset, long rows, RateLimiterStrategy<?> rate) {
    return create(env, name, new Input(dataset, rows, rate, 1));
  }

  /** Declares such a table with several readers, each of which has an equal range of the rows. */
  public static String parallel(
      TableEnvironment env, String name, Dataset dataset, long rows, int readers) {
    return create(env, name, new Input(dataset, rows, RateLimiterStrategy.noOp(), readers));
  }

  private static String create(TableEnvironment env, String name, Input input) {
    INPUTS.put(name, input);
    env.executeSql(
        "CREATE TEMPORARY TABLE %s (%s) WITH ('connector' = 'generated')"
            .formatted(name, input.dataset.columns()));
    return name;
  }

  @Override
  public String factoryIdentifier() {
    return "generated";
  }

  @Override
  public Set<ConfigOption<?>> requiredOptions() {
    return Set.of();
  }

  @Override
  public Set<ConfigOption<?>> optionalOptions() {
    return Set.of();
  }

  @Override
  public DynamicTableSource createDynamicTableSource(Context context) {
    Input input = INPUTS.get(context.getObjectIdentifier().getObjectName());
    return new Source(Objects.requireNonNull(input), context.getPhysicalRowDataType());
  }

  private record Source(Input input, DataType type) implements ScanTableSource {
    @Override
    public ChangelogMode getChangelogMode() {
      return ChangelogMode.insertOnly();
    }

    @Override
    public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
      TypeInformation<RowData> rows = context.createTypeInformation(type);
      return SourceProvider.of(
          new DataGeneratorSource<>(input.dataset, input.rows, input.rate, rows), input.readers);
    }

    @Override
    public DynamicTableSource copy() {
      return this;
    }

    @Override
    public String asSummaryString() {
      return "generated";
    }
  }
}
