package dev.flinkdelta.format.internal.decode;

import java.util.Arrays;

/**
 * The repetition and definition levels of the rows last read from one column, from which the NULLs
 * and lengths of every field above it follow.
 *
 * <p>A field has one slot for each element of the nearest list around it, or for each row if there
 * is no such list. {@code scope} is that list's repeated field, or the schema's root.
 */
public final class Levels {
  private static final boolean[] NO_NULLS = {};

  private final int maxRepetition;
  int[] repetitions = {};
  // Only filled when some entry has no value.
  int[] definitions = {};
  int size;
  int present;

  Levels(ParquetField column) {
    maxRepetition = column.repetition();
  }

  void clear() {
    size = 0;
    present = 0;
  }

  void reserve(int more) {
    if (definitions.length < size + more) {
      definitions = Arrays.copyOf(definitions, Math.max(size + more, 2 * definitions.length));
      if (maxRepetition > 0) {
        repetitions = Arrays.copyOf(repetitions, definitions.length);
      }
    }
  }

  /** Returns how many entries have a value. */
  public int present() {
    return present;
  }

  /** Counts the slots of a scope. */
  public int slots(ParquetField scope) {
    if (maxRepetition == 0 || (present == size && scope.repetition() == maxRepetition)) {
      return size;
    }
    int slots = 0;
    for (int i = 0; i < size; i++) {
      slots += startsSlot(i, scope) ? 1 : 0;
    }
    return slots;
  }

  /** Marks the slots whose definition level is below {@code level}. Empty if none can be. */
  public boolean[] nulls(ParquetField scope, int level) {
    if (present == size || level == scope.definition()) {
      return NO_NULLS;
    }
    boolean[] nulls = new boolean[slots(scope)];
    if (nulls.length == size) {
      for (int i = 0; i < size; i++) {
        nulls[i] = definitions[i] < level;
      }
      return nulls;
    }
    for (int i = 0, slot = 0; i < size; i++) {
      if (startsSlot(i, scope)) {
        nulls[slot++] = definitions[i] < level;
      }
    }
    return nulls;
  }

  /** Returns where each slot's elements start among those of {@code list}, and where all end. */
  public int[] offsets(ParquetField scope, ParquetField list) {
    int[] offsets = new int[slots(scope) + 1];
    int slot = 0;
    int elements = 0;
    for (int i = 0; i < size; i++) {
      if (startsSlot(i, scope)) {
        offsets[slot++] = elements;
      }
      elements += startsSlot(i, list) ? 1 : 0;
    }
    offsets[slot] = elements;
    return offsets;
  }

  private boolean startsSlot(int entry, ParquetField scope) {
    return repetitions[entry] <= scope.repetition()
        && (present == size || definitions[entry] >= scope.definition());
  }
}
