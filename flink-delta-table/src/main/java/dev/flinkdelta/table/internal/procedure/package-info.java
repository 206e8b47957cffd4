/**
 * The procedures of the database {@code sys}, through which any Flink client can CALL Delta's
 * operations. {@code Procedures} lists them.
 */
package dev.flinkdelta.table.internal.procedure;
