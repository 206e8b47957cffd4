/** Writes JSON and Avro records, and grows the table's schema to hold them. */
package dev.flinkdelta.sink.internal.evolve;
