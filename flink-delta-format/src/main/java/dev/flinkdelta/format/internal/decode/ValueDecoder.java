package dev.flinkdelta.format.internal.decode;

import dev.flinkdelta.format.internal.vector.Vector;

/** The values of one page that are not NULL, in their physical type. */
interface ValueDecoder {
  /** Writes the next {@code count} values, at least one, to {@code out} from index {@code at}. */
  void read(Vector out, int at, int count);
}
