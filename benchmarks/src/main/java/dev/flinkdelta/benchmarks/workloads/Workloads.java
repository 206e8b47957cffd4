package dev.flinkdelta.benchmarks.workloads;

import dev.flinkdelta.benchmarks.harness.Workload;
import java.util.List;
import java.util.stream.Stream;

/** Every workload, in the order that the suite runs them. */
public final class Workloads {
  private Workloads() {}

  public static List<Workload> all() {
    List<Workload> fixed =
        List.of(
            Append.UNIQUE,
            Append.EVENTS,
            Append.LINEITEM,
            Append.NESTED,
            Append.PARTITIONS,
            Scan.UNIQUE,
            Scan.FULL,
            Scan.RANGE,
            Scan.POINT,
            Scan.ID,
            Upsert.TEXT,
            Upsert.RANDOM,
            Upsert.RECENT,
            Upsert.GROWTH,
            new Lookup(),
            Mirror.ROWS,
            Mirror.DEBEZIUM,
            new Tail(),
            new Pipeline(),
            Plan.LONG_LOG,
            Plan.MILLION_FILES,
            UpkeepBytes.SMALL,
            UpkeepBytes.LARGE,
            VectorBytes.LARGE,
            VectorBytes.LONG,
            RemoteAppend.PLAIN,
            RemoteAppend.PARTITIONS,
            RemoteScan.LARGE_FILES,
            RemoteScan.SMALL_FILES,
            new RemoteUpsert(),
            new RemotePlan(),
            new ManyWriters(),
            new ZOrder(),
            new Cluster(),
            new ShareQuery(),
            new Soak());
    return Stream.concat(fixed.stream(), MergeRate.all().stream()).toList();
  }

  public static Workload named(String name) {
    return all().stream().filter(w -> w.name().equals(name)).findFirst().orElseThrow();
  }
}
