/**
 * Keeps one row for each primary key. {@code UpsertWriter} looks up the rows that a checkpoint's
 * changes replace, and {@code UpsertCommitter} repeats that for files that the writer did not see.
 */
package dev.flinkdelta.sink.internal.upsert;
