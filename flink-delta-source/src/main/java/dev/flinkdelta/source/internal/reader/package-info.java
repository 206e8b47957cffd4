/** Reads splits, and emits their rows. */
package dev.flinkdelta.source.internal.reader;
