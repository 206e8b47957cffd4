package dev.flinkdelta.source.internal.enumerator;

import java.util.Set;
import org.apache.flink.api.connector.source.SourceEvent;

/**
 * A reader's first word: the splits that its restored state holds, finished or not.
 *
 * @see Handovers
 */
public record HeldSplits(Set<String> ids) implements SourceEvent {}
