/**
 * The tables that describe a table, such as {@code t$history} and {@code t$files}. {@code
 * SystemTables} lists them.
 */
package dev.flinkdelta.table.internal.system;
