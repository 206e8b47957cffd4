/** Writes the rows of a query's result as JSON. */
package dev.flinkdelta.format.internal.json;
