package dev.flinkdelta.core.internal.storage;

import java.lang.management.ManagementFactory;
import java.lang.reflect.Field;
import java.util.Timer;
import java.util.concurrent.ExecutorService;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Ends what a job's own copy of Hadoop leaves running after its clients are closed. No API does
 * that, so this reads private fields of the release in the bundle. The leak test holds them to it.
 */
final class HadoopLeftovers {
  private static final Logger LOG = LoggerFactory.getLogger(HadoopLeftovers.class);
  private static final String REAPER =
      "software.amazon.awssdk.http.apache.internal.conn.IdleConnectionReaper";

  void end() {
    // Hadoop starts these once, and never stops them.
    stop("org.apache.hadoop.fs.FileSystem$Statistics", "STATS_DATA_CLEANER");
    stop("org.apache.hadoop.metrics2.lib.MutableQuantiles", "scheduler");
    // These stay if the job ended while a client was half built.
    stop("org.apache.hadoop.fs.s3a.S3AInstrumentation", "metricsSystem", "timer");
    stop(REAPER, "INSTANCE", "reaperTask", "stopping");
    stop(REAPER, "INSTANCE", "exec");
    unregisterBeans();
  }

  /** Follows fields from a static one, and stops the thread, pool, timer or flag at their end. */
  private static void stop(String className, String... fields) {
    try {
      Class<?> type = Class.forName(className, false, HadoopLeftovers.class.getClassLoader());
      if (!JobLoader.holds(type)) {
        return;
      }
      @Nullable Object value = null;
      for (String name : fields) {
        Field field = type.getDeclaredField(name);
        field.setAccessible(true);
        if (field.getType() == boolean.class) {
          field.setBoolean(value, true);
        }
        value = field.get(value);
        if (value == null) {
          return;
        }
        type = value.getClass();
      }
      if (value instanceof Thread thread) {
        thread.interrupt();
      } else if (value instanceof ExecutorService pool) {
        pool.shutdownNow();
      } else if (value instanceof Timer timer) {
        timer.cancel();
      }
    } catch (ClassNotFoundException | LinkageError e) {
      LOG.debug("The job never got to use {}.", className, e);
    } catch (ReflectiveOperationException e) {
      LOG.warn("A thread of {} outlives its job, and keeps its classes loaded.", className, e);
    }
  }

  private static void unregisterBeans() {
    MBeanServer beans = ManagementFactory.getPlatformMBeanServer();
    for (ObjectName name : beans.queryNames(null, null)) {
      try {
        if (name.getDomain().equals("Hadoop")
            && HadoopLeftovers.class.getClassLoader().equals(beans.getClassLoaderFor(name))) {
          beans.unregisterMBean(name);
        }
      } catch (JMException e) {
        LOG.debug("{} is gone already.", name, e);
      }
    }
  }
}
