/**
 * Adds checks to a query that writes, so that an overflow fails the job where Flink would store a
 * wrong value. Start at {@code Guards}.
 */
package dev.flinkdelta.table.internal.guard;
