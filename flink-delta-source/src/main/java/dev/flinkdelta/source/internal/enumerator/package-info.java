/** Hands splits to readers, and keeps the scan's progress in checkpoints. */
package dev.flinkdelta.source.internal.enumerator;
