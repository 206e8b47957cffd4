/**
 * Reads a table's data file as Flink rows, applying column mapping, type widening, filters and
 * deletion vectors. Start at {@code ReadPlan}.
 */
package dev.flinkdelta.format.internal.read;
