package dev.flinkdelta.sink.internal.time;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.log.Deadline;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.storage.Storage;
import dev.flinkdelta.core.internal.types.PartitionValues;
import dev.flinkdelta.rows.internal.options.DeltaOptions;
import dev.flinkdelta.rows.internal.options.TimeOptions;
import dev.flinkdelta.rows.internal.partition.PartitionCommitPolicy;
import dev.flinkdelta.sink.internal.plan.SinkSpec;
import dev.flinkdelta.sink.partition.PartitionListener;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.flink.metrics.Counter;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells the world outside the log that a partition is done: by a file, and then by a listener. */
public final class PartitionSignals implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(PartitionSignals.class);

  private final SinkSpec spec;
  private final PartitionCommitPolicy policy;
  private final Counter sent;
  private final @Nullable Constructor<? extends PartitionListener> constructor;

  /** Is made on first use, because only one of the committer's subtasks ever commits. */
  private @Nullable PartitionListener listener;

  /** Refuses a listener that cannot be made, before any row is committed. */
  public PartitionSignals(SinkSpec spec, PartitionCommitPolicy policy, Counter sent) {
    this.spec = spec;
    this.policy = policy;
    this.sent = sent;
    this.constructor = policy.listenerClass() == null ? null : find(policy.listenerClass());
  }

  void send(Snapshot table, Map<String, @Nullable String> partition) {
    try {
      String name = policy.successFile();
      if (name != null) {
        writeMarker(table, partition, name);
      }
      if (constructor != null) {
        if (listener == null) {
          listener = constructor.newInstance(policy.listenerArguments().toArray());
        }
        listener.partitionDone(
            table.table().toString(), Collections.unmodifiableMap(partition), table.version());
      }
    } catch (Exception e) {
      if (e instanceof InterruptedException) {
        Thread.currentThread().interrupt();
      }
      throw new DeltaException(
          "Cannot signal that the partition %s of %s is done: %s. Its rows are committed, and the next commit of a job with these options signals it."
              .formatted(
                  partition,
                  table.table(),
                  e instanceof InvocationTargetException ? e.getCause() : e),
          e);
    }
    sent.inc();
    LOG.info("The partition {} of {} is done.", partition, table);
  }

  /** The folder has the columns' own names, even where column mapping gives the data's others. */
  private void writeMarker(Snapshot table, Map<String, @Nullable String> partition, String name)
      throws IOException {
    Location root = table.table().root();
    Location marker =
        root.child(partition.isEmpty() ? name : PartitionValues.folders(partition) + "/" + name);
    Deadline.call(
        spec.options().get(DeltaOptions.COMMIT_TIMEOUT),
        () -> {
          try {
            table.table().storage().put(marker, Storage.Content.of(new byte[0]));
            return marker;
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        });
  }

  /** The name may come from the table's properties, so no code of any other class may run. */
  private Constructor<? extends PartitionListener> find(String name) {
    List<String> arguments = policy.listenerArguments();
    try {
      return Class.forName(name.strip(), false, Thread.currentThread().getContextClassLoader())
          .asSubclass(PartitionListener.class)
          .getConstructor(
              Collections.nCopies(arguments.size(), String.class).toArray(Class<?>[]::new));
    } catch (ReflectiveOperationException | ClassCastException e) {
      throw new DeltaException(
          "Cannot write to %s: '%s' must name a %s on the job's class path, with a public constructor of %d strings, but '%s' gave %s."
              .formatted(
                  spec,
                  TimeOptions.COMMIT_LISTENER.key(),
                  PartitionListener.class.getName(),
                  arguments.size(),
                  name,
                  e));
    }
  }

  @Override
  public void close() {
    if (listener instanceof AutoCloseable closeable) {
      IOUtils.closeQuietly(closeable);
    }
  }
}
