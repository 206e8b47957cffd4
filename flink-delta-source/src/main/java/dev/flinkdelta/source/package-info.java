/** The DataStream API for reading. Start at {@link dev.flinkdelta.source.DeltaSource}. */
package dev.flinkdelta.source;
