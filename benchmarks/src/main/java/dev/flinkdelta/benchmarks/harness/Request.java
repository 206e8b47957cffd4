package dev.flinkdelta.benchmarks.harness;

/**
 * One run that the suite asks of a worker.
 *
 * @param scratch a folder that lasts as long as the suite, and that all workers share
 * @param recording the JFR file to write, or empty
 * @param storePort the port of the object store, if the workload needs one
 */
public record Request(
    String workload,
    String contender,
    double scale,
    boolean warmUp,
    String scratch,
    String recording,
    int storePort) {}
