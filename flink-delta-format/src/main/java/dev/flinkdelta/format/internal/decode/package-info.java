/**
 * Decodes Parquet's footers, pages and encodings into vectors. It knows nothing of Delta tables.
 */
package dev.flinkdelta.format.internal.decode;
