/**
 * Respells users' SQL before Flink's planner sees it, so that Spark's spellings work and no
 * constant is narrowed. {@link dev.flinkdelta.table.internal.dialect.Dialect} is the way in.
 */
package dev.flinkdelta.table.internal.dialect;
