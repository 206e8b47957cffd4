/**
 * The source behind both the DataStream builder and SQL. {@code ScanSource} puts together the parts
 * in the subpackages.
 */
package dev.flinkdelta.source.internal;
