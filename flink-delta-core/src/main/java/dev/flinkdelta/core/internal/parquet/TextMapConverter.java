package dev.flinkdelta.core.internal.parquet;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.io.api.Converter;
import org.apache.parquet.io.api.GroupConverter;
import org.apache.parquet.io.api.PrimitiveConverter;
import org.jspecify.annotations.Nullable;

/** Builds maps of text. Neighbouring rows mostly hold the same one, and then share it. */
public final class TextMapConverter extends GroupConverter {
  private final Consumer<Map<String, @Nullable String>> target;
  private final Converter entry = new Entry();

  /** Keys and values in turn. */
  private final List<@Nullable Binary> parts = new ArrayList<>();

  private final List<@Nullable Binary> lastParts = new ArrayList<>();
  private Map<String, @Nullable String> last = Collections.emptyMap();

  public TextMapConverter(Consumer<Map<String, @Nullable String>> target) {
    this.target = target;
  }

  @Override
  public Converter getConverter(int index) {
    return entry;
  }

  @Override
  public void start() {
    parts.clear();
  }

  @Override
  public void end() {
    if (!parts.equals(lastParts)) {
      Map<String, @Nullable String> map = new LinkedHashMap<>(parts.size());
      for (int i = 0; i < parts.size(); i += 2) {
        Binary value = parts.get(i + 1);
        map.put(
            requireNonNull(parts.get(i), "a map's key is null").toStringUsingUTF8(),
            value == null ? null : value.toStringUsingUTF8());
      }
      last = Collections.unmodifiableMap(map);
      lastParts.clear();
      lastParts.addAll(parts);
    }
    target.accept(last);
  }

  private final class Entry extends GroupConverter {
    @Override
    public Converter getConverter(int index) {
      return new PrimitiveConverter() {
        @Override
        public void addBinary(Binary text) {
          parts.set(parts.size() - 2 + index, text.copy());
        }
      };
    }

    @Override
    public void start() {
      parts.add(null);
      parts.add(null);
    }

    @Override
    public void end() {}
  }
}
