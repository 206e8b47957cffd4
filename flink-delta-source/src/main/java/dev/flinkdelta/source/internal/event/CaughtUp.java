package dev.flinkdelta.source.internal.event;

import org.apache.flink.api.connector.source.SourceEvent;

/**
 * Tells a reader that no split waits for it, so that it need not hold watermarks back.
 *
 * @param version all splits up to and including this version have been handed out
 * @param watermark the highest event-time watermark that any reader has reported, or the table's if
 *     the scan follows that
 */
public record CaughtUp(long version, long watermark) implements SourceEvent {}
