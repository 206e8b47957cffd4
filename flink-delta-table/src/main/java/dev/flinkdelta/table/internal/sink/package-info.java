/** Presents the sink to Flink's planner, for INSERT and for CREATE and REPLACE TABLE AS. */
package dev.flinkdelta.table.internal.sink;
