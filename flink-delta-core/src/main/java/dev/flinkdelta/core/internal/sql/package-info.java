/**
 * Parses and evaluates the Spark SQL expressions of constraints, generated columns and options such
 * as {@code replaceWhere}. Start at {@code SparkExpression}.
 */
package dev.flinkdelta.core.internal.sql;
