/** Prints rows, reports and errors, for a person at a terminal or as JSON. */
package dev.flinkdelta.cli.internal.output;
