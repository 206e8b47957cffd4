package dev.flinkdelta.core.internal.action;

import org.jspecify.annotations.Nullable;

/** How far an application has written: the log's {@code txn} action. */
public record SetTransaction(String appId, long version, @Nullable Long lastUpdated)
    implements Action {}
