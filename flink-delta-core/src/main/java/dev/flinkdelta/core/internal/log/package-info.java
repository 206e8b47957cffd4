/**
 * Reads a table's log into snapshots, keeps it short, and defines who orders its commits. Start at
 * {@code TableRef}, which opens a {@code DeltaLog}.
 */
package dev.flinkdelta.core.internal.log;
