package dev.flinkdelta.core.internal.types;

/** A list of values of one type. */
public record ArrayType(DataType elementType, boolean containsNull) implements DataType {
  @Override
  public String toString() {
    return "ARRAY<" + elementType + ">";
  }
}
