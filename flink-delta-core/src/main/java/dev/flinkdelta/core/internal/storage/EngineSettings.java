package dev.flinkdelta.core.internal.storage;

import java.util.Map;

/**
 * File system settings from the engine's configuration. Found by {@link java.util.ServiceLoader}.
 */
public interface EngineSettings {
  /** Returns the settings under Hadoop's keys. */
  Map<String, String> hadoopSettings();
}
