/**
 * The sink's writer subtask, with one {@code TableWriter} for each way to write: append, upsert and
 * {@code replaceWhere}. Routing and dead letters are here too.
 */
package dev.flinkdelta.sink.internal.write;
