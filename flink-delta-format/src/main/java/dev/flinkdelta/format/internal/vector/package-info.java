/** Columns of decoded values, and the views that present them to Flink as rows and arrays. */
package dev.flinkdelta.format.internal.vector;
