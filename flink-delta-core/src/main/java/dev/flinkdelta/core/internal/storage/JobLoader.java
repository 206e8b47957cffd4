package dev.flinkdelta.core.internal.storage;

import java.net.URLClassLoader;
import org.jspecify.annotations.Nullable;

/**
 * The class loader that holds the connector when it comes in a job's jar or by ADD JAR.
 *
 * <p>Flink closes that loader when the job or the session ends. Any thread that still runs its code
 * then keeps all of its classes in memory. Only a TaskManager announces the end, so we watch for
 * it. A closed loader loads no more classes: whatever runs afterwards must have been loaded before.
 */
final class JobLoader {
  private static final String OWN_FILE = JobLoader.class.getName().replace('.', '/') + ".class";
  private static final long POLL_MILLIS = 1_000;

  // The loader of a process's class path is of another kind, and is never closed.
  private static final @Nullable URLClassLoader LOADER =
      JobLoader.class.getClassLoader() instanceof URLClassLoader closable ? closable : null;

  private JobLoader() {}

  /** Tells whether a class goes away with the job. */
  static boolean holds(Class<?> type) {
    return LOADER != null && LOADER.equals(type.getClassLoader());
  }

  /** Runs an action once the job has ended, and ends the threads of the job's own Hadoop. */
  static void afterJob(Runnable action) {
    URLClassLoader loader = LOADER;
    // A loader that never shows our file could not be told from a closed one.
    if (loader == null || loader.findResource(OWN_FILE) == null) {
      return;
    }
    HadoopLeftovers leftovers = new HadoopLeftovers();
    Runnable watch =
        () -> {
          if (awaitClosing(loader)) {
            action.run();
            leftovers.end();
          }
        };
    Thread watcher = new Thread(watch, "delta-job-watcher");
    watcher.setDaemon(true);
    watcher.start();
  }

  private static boolean awaitClosing(URLClassLoader loader) {
    try {
      for (boolean open = true; open; ) {
        open = loader.findResource(OWN_FILE) != null;
        // The last pause lets calls to the store that are under way come to their end.
        Thread.sleep(POLL_MILLIS);
      }
      return true;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }
}
