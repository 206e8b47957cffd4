package dev.flinkdelta.core.internal.types;

/** A map, whose keys are never null. */
public record MapType(DataType keyType, DataType valueType, boolean valueContainsNull)
    implements DataType {
  @Override
  public String toString() {
    return "MAP<" + keyType + ", " + valueType + ">";
  }
}
