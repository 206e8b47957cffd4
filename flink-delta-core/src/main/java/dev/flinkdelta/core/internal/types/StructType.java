package dev.flinkdelta.core.internal.types;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** A table's schema, or a nested row. Names are looked up ignoring case. */
public record StructType(List<StructField> fields) implements DataType {
  public StructType {
    fields = List.copyOf(fields);
  }

  public static StructType of(StructField... fields) {
    return new StructType(List.of(fields));
  }

  public int size() {
    return fields.size();
  }

  public StructField field(int index) {
    return fields.get(index);
  }

  public List<String> names() {
    return fields.stream().map(StructField::name).toList();
  }

  /** Returns the position of a field, or -1. */
  public int indexOf(String name) {
    for (int i = 0; i < fields.size(); i++) {
      if (fields.get(i).name().equalsIgnoreCase(name)) {
        return i;
      }
    }
    return -1;
  }

  public Optional<StructField> find(String name) {
    int index = indexOf(name);
    return index < 0 ? Optional.empty() : Optional.of(fields.get(index));
  }

  public Optional<StructField> find(ColumnPath path) {
    return along(path).map(chain -> chain.get(chain.size() - 1));
  }

  /** Returns the fields from the column down to the end of a path through structs. */
  public Optional<List<StructField>> along(ColumnPath path) {
    List<StructField> chain = new ArrayList<>();
    DataType type = this;
    for (String name : path.names()) {
      if (!(type instanceof StructType struct) || struct.indexOf(name) < 0) {
        return Optional.empty();
      }
      StructField field = struct.field(struct.indexOf(name));
      chain.add(field);
      type = field.type();
    }
    return Optional.of(chain);
  }

  public StructType add(StructField field) {
    List<StructField> more = new ArrayList<>(fields);
    more.add(field);
    return new StructType(more);
  }

  /** Returns the fields that are not structs, reached through structs alone, in schema order. */
  public Map<ColumnPath, StructField> leaves() {
    Map<ColumnPath, StructField> leaves = new LinkedHashMap<>();
    for (StructField field : fields) {
      if (field.type() instanceof StructType nested) {
        nested.leaves().forEach((path, leaf) -> leaves.put(path.under(field.name()), leaf));
      } else {
        leaves.put(ColumnPath.of(field.name()), field);
      }
    }
    return leaves;
  }

  @Override
  public String toString() {
    return fields.stream()
        .map(StructField::toString)
        .collect(Collectors.joining(", ", "ROW<", ">"));
  }
}
