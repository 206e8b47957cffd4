/** Parses and runs the statements that Flink's SQL lacks. {@code Statements} lists them. */
package dev.flinkdelta.table.internal.statement;
