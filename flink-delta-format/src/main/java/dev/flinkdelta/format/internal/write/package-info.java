/**
 * Splits rows by partition and writes them to data files, within a budget of memory. Start at
 * {@code TableFileWriter}.
 */
package dev.flinkdelta.format.internal.write;
