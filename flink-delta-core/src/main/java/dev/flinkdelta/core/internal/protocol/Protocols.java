package dev.flinkdelta.core.internal.protocol;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.action.Protocol;
import dev.flinkdelta.core.internal.storage.Location;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiPredicate;
import java.util.stream.Stream;

/** Checks a table's protocol against {@link TableFeature}, and raises it when a change needs to. */
public final class Protocols {
  /** What a new table starts with, as in Spark. */
  public static final Protocol DEFAULT = new Protocol(1, 2, Set.of(), Set.of());

  static final String MIN_READER = "delta.minReaderVersion";
  static final String MIN_WRITER = "delta.minWriterVersion";

  private Protocols() {}

  public static void checkReadable(Location table, Protocol protocol) {
    check(
        "read " + table,
        "reader",
        protocol.minReaderVersion(),
        Protocol.FEATURES_READER,
        protocol.readerFeatures());
  }

  public static void checkWritable(Location table, Protocol protocol) {
    checkReadable(table, protocol);
    check(
        "write to " + table,
        "writer",
        protocol.minWriterVersion(),
        Protocol.FEATURES_WRITER,
        protocol.writerFeatures());
  }

  private static void check(
      String action, String role, int version, int newest, Set<String> features) {
    if (version > newest) {
      throw new DeltaException(
          "Cannot "
              + action
              + ": its protocol needs "
              + role
              + " version "
              + version
              + ", and flink-delta supports up to "
              + newest
              + ". Use an engine that supports it.");
    }
    List<String> unknown =
        features.stream().filter(name -> TableFeature.named(name).isEmpty()).toList();
    if (!unknown.isEmpty()) {
      throw new DeltaException(
          "Cannot "
              + action
              + ": it needs the "
              + role
              + " features "
              + unknown
              + ", which flink-delta does not support. Drop them with ALTER TABLE ... DROP FEATURE in the engine that added them.");
    }
  }

  /** Returns the names of the features that a protocol lists or implies. */
  public static Set<String> features(Protocol protocol) {
    Set<String> names = new TreeSet<>(protocol.writerFeatures());
    if (protocol.minWriterVersion() < Protocol.FEATURES_WRITER) {
      Stream.of(TableFeature.values())
          .filter(f -> f.isSupportedBy(protocol))
          .forEach(f -> names.add(f.logName()));
    }
    return names;
  }

  /**
   * Returns the lowest protocol that keeps the current one's features and fits the metadata.
   *
   * @param stored the table's properties so far; a request among them is not the user's
   */
  public static Protocol upgrade(Protocol current, Map<String, String> stored, Metadata changed) {
    Metadata metadata =
        without(changed, (key, value) -> isRequest(key) && value.equals(stored.get(key)));
    Set<TableFeature> added = needs(metadata);
    added.removeIf(feature -> feature.isSupportedBy(current));
    int reader =
        Math.max(
            current.minReaderVersion(), requested(metadata, MIN_READER, Protocol.FEATURES_READER));
    int writer =
        Math.max(
            current.minWriterVersion(), requested(metadata, MIN_WRITER, Protocol.FEATURES_WRITER));
    for (TableFeature feature : added) {
      reader = Math.max(reader, feature.readerVersion());
      writer = Math.max(writer, feature.writerVersion());
    }
    if (reader < Protocol.FEATURES_READER && writer < Protocol.FEATURES_WRITER) {
      return new Protocol(reader, writer, Set.of(), Set.of());
    }
    Set<String> writerFeatures = features(current);
    added.forEach(feature -> writerFeatures.add(feature.logName()));
    Set<String> readerFeatures = new TreeSet<>(current.readerFeatures());
    if (reader == Protocol.FEATURES_READER) {
      writerFeatures.stream()
          .filter(name -> TableFeature.named(name).filter(f -> f.readerVersion() > 1).isPresent())
          .forEach(readerFeatures::add);
    }
    return new Protocol(reader, Protocol.FEATURES_WRITER, readerFeatures, writerFeatures);
  }

  /** Tells whether a property asks for a protocol. We never store one that does. */
  public static boolean isRequest(String key) {
    return key.startsWith(TableProperties.FEATURE_PREFIX)
        || key.equals(TableProperties.CLUSTERING_COLUMNS.key())
        || key.equals(MIN_READER)
        || key.equals(MIN_WRITER);
  }

  /** Drops the properties that ask for a protocol. */
  public static Metadata withoutRequests(Metadata metadata) {
    return without(metadata, (key, value) -> isRequest(key));
  }

  /** Drops the requests, except those that another engine has stored. */
  public static Metadata withoutNewRequests(Metadata metadata, Map<String, String> stored) {
    return without(metadata, (key, value) -> isRequest(key) && !value.equals(stored.get(key)));
  }

  private static Metadata without(Metadata metadata, BiPredicate<String, String> dropped) {
    Map<String, String> kept = new HashMap<>(metadata.configuration());
    kept.entrySet().removeIf(entry -> dropped.test(entry.getKey(), entry.getValue()));
    return metadata.withConfiguration(kept);
  }

  private static Set<TableFeature> needs(Metadata metadata) {
    Set<TableFeature> needed = EnumSet.allOf(TableFeature.class);
    needed.removeIf(feature -> !feature.isNeededBy(metadata));
    metadata
        .configuration()
        .forEach(
            (key, value) -> {
              if (key.startsWith(TableProperties.FEATURE_PREFIX)) {
                if (!value.equalsIgnoreCase("supported") && !value.equalsIgnoreCase("enabled")) {
                  throw new DeltaException(
                      "The table property '" + key + "' can only be 'supported'.");
                }
                String name = key.substring(TableProperties.FEATURE_PREFIX.length());
                needed.add(
                    TableFeature.named(name)
                        .orElseThrow(
                            () ->
                                new DeltaException(
                                    "flink-delta does not support the table feature '"
                                        + name
                                        + "'.")));
              }
            });
    if (needed.contains(TableFeature.ROW_TRACKING) || needed.contains(TableFeature.CLUSTERING)) {
      needed.add(TableFeature.DOMAIN_METADATA);
    }
    if (needed.contains(TableFeature.ICEBERG_COMPAT_V2)) {
      needed.add(TableFeature.COLUMN_MAPPING);
    }
    if (needed.contains(TableFeature.VARIANT_SHREDDING)) {
      needed.add(TableFeature.VARIANT);
    }
    return needed;
  }

  private static int requested(Metadata metadata, String key, int newest) {
    String text = metadata.configuration().getOrDefault(key, "1").strip();
    if (!text.matches("[1-" + newest + "]")) {
      throw new DeltaException(
          "The table property '"
              + key
              + "' is '"
              + text
              + "', but must be from 1 to "
              + newest
              + ".");
    }
    return Integer.parseInt(text);
  }
}
