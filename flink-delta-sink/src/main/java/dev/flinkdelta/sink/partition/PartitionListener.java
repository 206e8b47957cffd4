package dev.flinkdelta.sink.partition;

import java.util.Map;
import org.apache.flink.annotation.Public;
import org.jspecify.annotations.Nullable;

/**
 * Hears that a partition is done, to tell a scheduler for example. Name the class in the sink's
 * options:
 *
 * <pre>{@code
 * 'sink.partition-commit.policy.kind' = 'custom',
 * 'sink.partition-commit.policy.class' = 'com.example.TellScheduler',
 * 'sink.partition-commit.policy.class.parameters' = 'daily;billing'
 * }</pre>
 *
 * <p>The class is public, and has a public constructor with one {@code String} for each parameter.
 * One instance runs in the sink's committer, whose next commit waits for it. If it is {@link
 * AutoCloseable}, it is closed with the committer.
 */
@Public
@FunctionalInterface
public interface PartitionListener {
  /**
   * Is called once a partition's rows are committed and it is done. It is called again after late
   * rows, and may be called again after a restart.
   *
   * @param table the table's folder or URI
   * @param partition the values by column name, in the table's order, with null for NULL
   * @param version a version of the table that holds the partition's rows
   * @throws Exception if the signal did not arrive. A stream then tries again at its next
   *     checkpoint, and a job whose input has ended fails.
   */
  void partitionDone(String table, Map<String, @Nullable String> partition, long version)
      throws Exception;
}
