package dev.flinkdelta.cli.internal.session;

import dev.flinkdelta.core.DeltaException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.GlobalConfiguration;

/** What the user has SET, on top of the command's defaults for the runtime mode. Immutable. */
final class Settings {
  private static final String MODE = "execution.runtime-mode";

  private static final String RETENTION =
      "execution.checkpointing.externalized-checkpoint-retention";
  private static final String RETAIN = "RETAIN_ON_CANCELLATION";

  private final Path checkpoints;
  private final Map<String, String> chosen;

  Settings(Path checkpoints) {
    this(checkpoints, Map.of());
  }

  private Settings(Path checkpoints, Map<String, String> chosen) {
    this.checkpoints = checkpoints;
    this.chosen = chosen;
  }

  Settings with(String key, String value) {
    if (key.equals(MODE) && !value.toLowerCase(Locale.ROOT).matches("batch|streaming")) {
      throw new DeltaException(
          "'" + MODE + "' cannot be '" + value + "'. Use 'batch' or 'streaming'.");
    }
    Map<String, String> next = new HashMap<>(chosen);
    next.put(key, value);
    return new Settings(checkpoints, next);
  }

  Settings without(String key) {
    Map<String, String> next = new HashMap<>(chosen);
    next.remove(key);
    return new Settings(checkpoints, next);
  }

  Settings defaults() {
    return new Settings(checkpoints);
  }

  boolean isStreaming() {
    return "streaming".equalsIgnoreCase(chosen.get(MODE));
  }

  /** Tells whether the last checkpoint of a stream that is cancelled or fails stays on disk. */
  boolean keepsCheckpoints() {
    return hasOwnCheckpointFolder() && RETAIN.equalsIgnoreCase(effective().get(RETENTION));
  }

  private boolean hasOwnCheckpointFolder() {
    return chosen.containsKey("execution.checkpointing.dir")
        || chosen.containsKey("state.checkpoints.dir");
  }

  Configuration toConfiguration() {
    return Configuration.fromMap(effective());
  }

  /** Returns the settings in the order of their keys, with secrets hidden. */
  Map<String, String> listing() {
    Map<String, String> listing = effective();
    listing.replaceAll(
        (key, value) ->
            key.contains("fs.") || GlobalConfiguration.isSensitive(key)
                ? GlobalConfiguration.HIDDEN_CONTENT
                : value);
    return listing;
  }

  private Map<String, String> effective() {
    Map<String, String> all = new TreeMap<>();
    all.put(MODE, "batch");
    // The other cores are kept busy by the compiler, the collector and the shuffle.
    int parallelism = Math.max(1, Runtime.getRuntime().availableProcessors() / 2);
    all.put("parallelism.default", Integer.toString(parallelism));
    if (isStreaming()) {
      // Without checkpoints, a stream would never commit.
      all.put("execution.checkpointing.interval", "1 s");
      if (hasOwnCheckpointFolder()) {
        // Flink would delete the last checkpoint at Ctrl-C, and with it the way to resume.
        all.put(RETENTION, RETAIN);
      } else {
        all.put("execution.checkpointing.dir", checkpoints.toUri().toString());
      }
      // Flink would restart forever, and never show the error.
      if (!chosen.containsKey("restart-strategy")) {
        all.put("restart-strategy.type", "exponential-delay");
      }
      all.put("restart-strategy.exponential-delay.attempts-before-reset-backoff", "3");
      all.put("restart-strategy.exponential-delay.initial-backoff", "500 ms");
    }
    all.putAll(chosen);
    if (!isStreaming()) {
      // Flink would hold back a batch query's rows for checkpoints that never come.
      all.remove("execution.checkpointing.interval");
    }
    return all;
  }
}
