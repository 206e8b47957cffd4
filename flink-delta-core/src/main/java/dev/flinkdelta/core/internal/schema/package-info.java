/** The rules for changing a table's schema and properties, and for fitting a job's schema to it. */
package dev.flinkdelta.core.internal.schema;
