package dev.flinkdelta.core.internal.types;

import dev.flinkdelta.core.DeltaException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The names that lead from a column through structs to a field. */
public record ColumnPath(List<String> names) implements Serializable {
  public ColumnPath {
    names = List.copyOf(names);
  }

  public static ColumnPath of(String... names) {
    return new ColumnPath(List.of(names));
  }

  /** Parses a comma-separated list of dotted paths, whose names may be in backticks. */
  public static List<ColumnPath> parseList(String text) {
    List<ColumnPath> paths = new ArrayList<>();
    List<String> names = new ArrayList<>();
    StringBuilder name = new StringBuilder();
    boolean quoted = false;
    for (int i = 0; i <= text.length(); i++) {
      char c = i < text.length() ? text.charAt(i) : ',';
      if (quoted && text.startsWith("``", i)) {
        name.append(text.charAt(i++));
      } else if (c == '`') {
        quoted = !quoted;
      } else if (!quoted && (c == '.' || c == ',')) {
        names.add(name.toString().strip());
        name.setLength(0);
        if (c == ',') {
          paths.add(new ColumnPath(names));
          names.clear();
        }
      } else {
        name.append(c);
      }
    }
    if (quoted) {
      throw new DeltaException("The column list '" + text + "' lacks a closing backtick.");
    }
    paths.remove(of(""));
    return paths;
  }

  /** Writes a list that {@link #parseList} reads. */
  public static String toList(List<ColumnPath> paths) {
    return String.join(", ", paths.stream().map(ColumnPath::quoted).toList());
  }

  /** Spells the path as Spark does, with backticks only around the names that need them. */
  public String quoted() {
    return names.stream()
        .map(name -> name.matches("[a-zA-Z_]\\w*") ? name : "`" + name.replace("`", "``") + "`")
        .collect(Collectors.joining("."));
  }

  public ColumnPath child(String name) {
    return new ColumnPath(Stream.concat(names.stream(), Stream.of(name)).toList());
  }

  public ColumnPath under(String parent) {
    return new ColumnPath(Stream.concat(Stream.of(parent), names.stream()).toList());
  }

  /** Tells whether this path is the given one or lies inside it, ignoring case. */
  public boolean startsWith(ColumnPath prefix) {
    return prefix.names.size() <= names.size()
        && IntStream.range(0, prefix.names.size())
            .allMatch(i -> names.get(i).equalsIgnoreCase(prefix.names.get(i)));
  }

  @Override
  public String toString() {
    return String.join(".", names);
  }
}
