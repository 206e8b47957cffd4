/**
 * Converts between a table's Flink declaration and its Delta metadata, including what Delta has no
 * place for, such as keys and watermarks.
 */
package dev.flinkdelta.table.internal.definition;
