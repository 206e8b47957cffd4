package dev.flinkdelta.core.internal.sql;

import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import java.util.List;
import java.util.stream.IntStream;

/** A function call whose arguments are checked as they are taken. */
record Call(String name, List<Term> arguments, Casts casts) {
  Call takes(int least, int most) {
    if (arguments.size() < least || arguments.size() > most) {
      throw new IllegalArgumentException(
          name + "() with " + arguments.size() + " arguments is not supported");
    }
    return this;
  }

  Term only() {
    return takes(1, 1).arguments.get(0);
  }

  Term text(int index) {
    if (arguments.get(index).type() == PrimitiveType.BINARY) {
      throw new IllegalArgumentException(name + "() of BYTES is not supported");
    }
    return casts.cast(arguments.get(index), PrimitiveType.STRING);
  }

  List<Term> texts() {
    return IntStream.range(0, arguments.size()).mapToObj(this::text).toList();
  }

  Term as(int index, DataType type) {
    return casts.cast(arguments.get(index), type);
  }

  Object constant(int index, DataType type) {
    Object value = as(index, type).value();
    if (value == null) {
      throw new IllegalArgumentException(
          "argument " + (index + 1) + " of " + name + "() must be a constant");
    }
    return value;
  }
}
