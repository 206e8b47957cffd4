/**
 * Splits and positions in a scan, and their bytes in checkpoints. Every later release must read
 * those bytes.
 */
package dev.flinkdelta.source.internal.split;
