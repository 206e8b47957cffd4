package dev.flinkdelta.table.internal.flink;

import dev.flinkdelta.core.DeltaException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.util.FlinkUserCodeClassLoader;

/**
 * What differs when the connector comes by ADD JAR or in a job's jar. Flink passes a session's jars
 * on to its own jobs only, and tells a procedure nothing of them.
 */
public final class AddedJars {
  private AddedJars() {}

  /**
   * Tells whether Flink can run CREATE and REPLACE TABLE AS in its atomic way. It reads the hook of
   * such a job without the job's jars, so that works only with the connector in {@code lib/}.
   */
  public static boolean allowStaging() {
    return !(AddedJars.class.getClassLoader() instanceof URLClassLoader);
  }

  /** Refuses to stage a table where the job would fail on its hook. */
  public static void checkStaging(Object table) {
    if (AddedJars.class.getClassLoader() instanceof FlinkUserCodeClassLoader) {
      throw new DeltaException(
          "Cannot create %s atomically: Flink can do that only with the connector in its lib folder. SET 'table.rtas-ctas.atomicity-enabled' = 'false'."
              .formatted(table));
    }
  }

  /** Adds the jars of the session that loaded the connector to those that a job ships. */
  public static void shipWith(Configuration job) {
    if (!(AddedJars.class.getClassLoader() instanceof FlinkUserCodeClassLoader session)) {
      return;
    }
    List<String> jars = new ArrayList<>(job.getOptional(PipelineOptions.JARS).orElse(List.of()));
    List<String> onCluster = job.getOptional(PipelineOptions.CLASSPATHS).orElse(List.of());
    Arrays.stream(session.getURLs())
        .map(URL::toString)
        .filter(jar -> !jars.contains(jar) && !onCluster.contains(jar))
        .forEach(jars::add);
    job.set(PipelineOptions.JARS, jars);
  }

  /** Returns the loader for a new table environment, which must see this very connector. */
  public static ClassLoader classLoader() {
    ClassLoader callers = Thread.currentThread().getContextClassLoader();
    try {
      if (Class.forName(AddedJars.class.getName(), false, callers) == AddedJars.class) {
        return callers;
      }
    } catch (ClassNotFoundException e) {
      // The gateway's threads have only Flink's own class path.
    }
    return AddedJars.class.getClassLoader();
  }
}
