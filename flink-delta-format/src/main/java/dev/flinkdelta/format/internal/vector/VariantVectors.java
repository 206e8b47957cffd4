package dev.flinkdelta.format.internal.vector;

import org.apache.flink.types.variant.BinaryVariant;
import org.apache.flink.types.variant.Variant;

/** Builds variants. A class of its own, so that Flink 2.0, which has none, never loads it. */
final class VariantVectors {
  private VariantVectors() {}

  /** Reads from a vector whose two children are the values and their metadata. */
  static Variant get(Vector vector, int index) {
    return new BinaryVariant(vector.child(0).binary(index), vector.child(1).binary(index));
  }
}
