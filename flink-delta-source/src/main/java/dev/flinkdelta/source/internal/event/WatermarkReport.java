package dev.flinkdelta.source.internal.event;

import org.apache.flink.api.connector.source.SourceEvent;

/** The watermark that a reader's rows allow, which readers without rows can then follow. */
public record WatermarkReport(long watermark) implements SourceEvent {}
