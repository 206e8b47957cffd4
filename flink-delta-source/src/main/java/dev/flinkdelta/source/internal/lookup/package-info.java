/**
 * Answers lookup joins from a copy of the table on each task's local disk.
 *
 * <p>A {@code Follower} thread turns each new version into an immutable {@code HeldVersion}, which
 * shares most of its files and indexes with the one before, and swaps it in at {@code
 * CurrentVersion}. A lookup pins the current one while {@code KeyRows} collects its rows.
 */
package dev.flinkdelta.source.internal.lookup;
