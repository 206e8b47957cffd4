/**
 * Gathers the writers' results into one committable for each table and checkpoint, and commits each
 * exactly once.
 */
package dev.flinkdelta.sink.internal.commit;
