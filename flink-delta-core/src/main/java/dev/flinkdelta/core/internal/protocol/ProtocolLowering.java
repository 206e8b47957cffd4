package dev.flinkdelta.core.internal.protocol;

import dev.flinkdelta.core.internal.action.Protocol;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;

/** Takes a feature out of a protocol, and gives what is left in its lowest form. */
public final class ProtocolLowering {
  private ProtocolLowering() {}

  /**
   * Returns the protocol without a feature, by its name in the log.
   *
   * @param protectCheckpoints whether to add {@code checkpointProtection} in its place
   */
  public static Protocol without(Protocol current, String feature, boolean protectCheckpoints) {
    Set<String> kept = Protocols.features(current);
    kept.remove(feature);
    if (protectCheckpoints) {
      kept.add(TableFeature.CHECKPOINT_PROTECTION.logName());
    }
    int reader = 1;
    int writer = 1;
    Set<String> forReaders = new HashSet<>();
    for (String name : kept) {
      Optional<TableFeature> known = TableFeature.named(name);
      // A feature that readers need is always known, or the table would not have opened.
      int needed = known.map(TableFeature::readerVersion).orElse(1);
      if (needed > 1) {
        forReaders.add(name);
      }
      reader = Math.max(reader, needed);
      writer =
          Math.max(writer, known.map(TableFeature::writerVersion).orElse(Protocol.FEATURES_WRITER));
    }
    // Plain version numbers will do only if they imply no other feature.
    Protocol plain = new Protocol(reader, writer, Set.of(), Set.of());
    return writer < Protocol.FEATURES_WRITER && Protocols.features(plain).equals(kept)
        ? plain
        : new Protocol(
            reader,
            Protocol.FEATURES_WRITER,
            reader == Protocol.FEATURES_READER ? forReaders : Set.of(),
            kept);
  }
}
