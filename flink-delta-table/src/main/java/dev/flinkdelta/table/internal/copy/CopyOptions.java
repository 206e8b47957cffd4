package dev.flinkdelta.table.internal.copy;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.text.Spelling;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.Values;
import java.time.DateTimeException;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.IllformedLocaleException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

/** One list of options, whose keys match in any letter case. It refuses those that nobody reads. */
final class CopyOptions {
  private final String list;
  private final Map<String, String> unread = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final List<String> known = new ArrayList<>();

  CopyOptions(String list, Map<String, String> typed) {
    this.list = list;
    unread.putAll(typed);
    if (unread.size() < typed.size()) {
      throw new DeltaException(list + " has a key twice. Keep one.");
    }
  }

  /** Takes an option that may go by several names. */
  Optional<String> text(String... names) {
    known.add(names[0]);
    List<String> values = Stream.of(names).map(unread::remove).filter(Objects::nonNull).toList();
    if (values.size() > 1) {
      throw new DeltaException(
          "%s has %s, which are one option. Keep one.".formatted(list, List.of(names)));
    }
    return values.stream().findFirst();
  }

  <T> Optional<T> parsed(String expected, Function<String, T> parser, String... names) {
    return text(names)
        .map(
            value -> {
              try {
                return parser.apply(value);
              } catch (IllegalArgumentException | DateTimeException | IllformedLocaleException e) {
                throw new DeltaException(
                    "'%s' in %s is '%s', but must be %s."
                        .formatted(names[0], list, value, expected));
              }
            });
  }

  boolean flag(String name, boolean byDefault) {
    return flag(name).orElse(byDefault);
  }

  Optional<Boolean> flag(String name) {
    return parsed(
        "true or false",
        value -> (Boolean) Values.parse(PrimitiveType.BOOLEAN, value.strip(), ZoneOffset.UTC),
        name);
  }

  /** Takes an option that has only one value here, and refuses any other with the reason. */
  void fixed(String name, String value, String reason) {
    if (text(name).filter(given -> !given.strip().equalsIgnoreCase(value)).isPresent()) {
      throw new DeltaException(
          "'%s' in %s can only be '%s', because %s. Leave it out."
              .formatted(name, list, value, reason));
    }
  }

  void checkAllRead() {
    if (!unread.isEmpty()) {
      String key = unread.keySet().iterator().next();
      throw new DeltaException(
          "%s has no option '%s'. %s"
              .formatted(
                  list,
                  key,
                  Spelling.suggest(key, known)
                      .orElse("It takes " + String.join(", ", known) + ".")));
    }
  }
}
