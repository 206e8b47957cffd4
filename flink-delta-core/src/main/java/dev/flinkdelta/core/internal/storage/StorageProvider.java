package dev.flinkdelta.core.internal.storage;

import java.util.Map;

/**
 * Supplies the storage of a scheme in place of Hadoop. Found by {@link java.util.ServiceLoader}.
 */
public interface StorageProvider {
  boolean serves(String scheme);

  Storage open(Map<String, String> options);
}
