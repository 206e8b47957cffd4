package dev.flinkdelta.table.internal.option;

import java.util.Set;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.factories.Factory;

/** A factory that checks its options itself, as Flink's check knows no case and no near misses. */
public abstract class SelfCheckingFactory implements Factory {
  @Override
  public Set<ConfigOption<?>> requiredOptions() {
    return Set.of();
  }

  @Override
  public Set<ConfigOption<?>> optionalOptions() {
    return Set.of();
  }
}
