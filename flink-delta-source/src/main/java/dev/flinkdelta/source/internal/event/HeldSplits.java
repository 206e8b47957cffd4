package dev.flinkdelta.source.internal.event;

import java.util.Set;
import org.apache.flink.api.connector.source.SourceEvent;

/** A reader's first message: the splits that its restored state holds, finished or not. */
public record HeldSplits(Set<String> ids) implements SourceEvent {}
