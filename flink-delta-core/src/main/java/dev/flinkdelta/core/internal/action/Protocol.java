package dev.flinkdelta.core.internal.action;

import java.util.Collections;
import java.util.Set;
import java.util.TreeSet;

/** What a client must support. The feature sets count only at reader 3 and writer 7. */
public record Protocol(
    int minReaderVersion,
    int minWriterVersion,
    Set<String> readerFeatures,
    Set<String> writerFeatures)
    implements Action {
  public static final int FEATURES_READER = 3;
  public static final int FEATURES_WRITER = 7;

  public Protocol {
    readerFeatures = Collections.unmodifiableSet(new TreeSet<>(readerFeatures));
    writerFeatures = Collections.unmodifiableSet(new TreeSet<>(writerFeatures));
  }
}
