package dev.flinkdelta.table.internal.procedure;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.flink.table.procedures.Procedure;

/** The procedures of the database {@code sys}. A new one is one more line. */
public final class Procedures {
  public static final String DATABASE = "sys";

  private static final Map<String, Function<TableResolver, Procedure>> ALL =
      Map.ofEntries(
          Map.entry("checkpoint", CheckpointProcedure::new),
          Map.entry("clean_log", CleanLogProcedure::new),
          Map.entry("compact_log", CompactLogProcedure::new),
          Map.entry("drop_consumer", DropConsumerProcedure::new),
          Map.entry("reset_consumer", ResetConsumerProcedure::new),
          Map.entry("expire_partitions", ExpirePartitionsProcedure::new),
          Map.entry("merge_into", MergeProcedure::new),
          Map.entry("run_sql", SqlProcedure::new),
          Map.entry("optimize", OptimizeProcedure::new),
          Map.entry("vacuum", VacuumProcedure::new),
          Map.entry("convert_to_delta", ConvertProcedure::new),
          Map.entry("restore", RestoreProcedure::new));

  private Procedures() {}

  public static List<String> names() {
    return ALL.keySet().stream().sorted().toList();
  }

  public static Optional<Procedure> find(String name, TableResolver tables) {
    return Optional.ofNullable(ALL.get(name.toLowerCase(Locale.ROOT))).map(p -> p.apply(tables));
  }
}
