package dev.flinkdelta.format.internal.encode;

import org.apache.parquet.format.Encoding;

/** How a page's values are encoded, and how hard the codec works on them. */
record PageFormat(Encoding encoding, Codec.Effort effort) {}
