package dev.flinkdelta.benchmarks.harness;

import java.util.List;

/** Something that several contenders do, under measurement. */
public interface Workload {
  /** The contender that the others are compared with. */
  String US = "delta";

  /** The contender that only discards rows: the ceiling, not a peer. */
  String CEILING = "blackhole";

  String name();

  /** Says in a line what is done, at scale 1. */
  String description();

  List<String> contenders();

  default boolean needsObjectStore() {
    return false;
  }

  default int heapMegabytes() {
    return 1024;
  }

  /** Returns the size of the unmeasured first run, as a part of the measured ones. */
  default double warmUpScale() {
    return 0.25;
  }

  /** Prepares, measures and verifies one run. The first figure it reports is the headline. */
  void run(Trial trial) throws Exception;
}
