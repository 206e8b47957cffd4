/** The name of a table in Flink's lineage graph, which the sink and the source share. */
package dev.flinkdelta.rows.internal.lineage;
