package dev.flinkdelta.source.internal.consumer;

import java.lang.reflect.Field;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells an enumerator that its whole job has finished, and so that every sink has committed.
 *
 * <p>No API backs this: Flink closes an enumerator in the same way after a failure. So it follows
 * private fields, which Flink 1.20 to 2.3 share. Where they are missing, a consumer's record stays
 * at its last checkpoints.
 */
final class JobEnd {
  private static final Logger LOG = LoggerFactory.getLogger(JobEnd.class);

  private JobEnd() {}

  /** Registers the action through a reader that has just been added, and tells whether it could. */
  static boolean onFinished(SplitEnumeratorContext<?> context, int reader, Runnable action) {
    try {
      Object coordinator =
          context.getClass().getSimpleName().equals("SplitEnumeratorContextProxy")
              ? follow(context, "realContext") // Inside a HybridSource.
              : context;
      Map<?, ?>[] gateways = (Map<?, ?>[]) follow(coordinator, "subtaskGateways.gateways");
      Object gateway = gateways[reader].values().iterator().next();
      Object end =
          follow(gateway, "subtaskAccess.taskExecution.vertex.jobVertex.graph.terminationFuture");
      var unused =
          ((CompletableFuture<?>) end)
              .thenAccept(
                  status -> {
                    if (status == JobStatus.FINISHED) {
                      action.run();
                    }
                  });
      return true;
    } catch (ReflectiveOperationException | RuntimeException e) {
      LOG.warn("Cannot see this job's end, so its consumer advances only at checkpoints.", e);
      return false;
    }
  }

  private static Object follow(Object from, String path) throws ReflectiveOperationException {
    Object current = from;
    for (String name : path.split("\\.", -1)) {
      Field field = current.getClass().getDeclaredField(name);
      field.setAccessible(true);
      current = field.get(current);
    }
    return current;
  }
}
