package dev.flinkdelta.sharing.internal.server.config;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.text.Spelling;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.reader.UnicodeReader;

/**
 * A value in a YAML file that knows its line. Errors never quote the value, since it may be a
 * secret.
 */
final class YamlValue {
  private final Path file;
  private final String name;
  private final int line;
  private final Node node;

  private YamlValue(Path file, String name, Node at, Node node) {
    this.file = file;
    this.name = name;
    this.line = at.getStartMark().getLine() + 1;
    this.node = node;
  }

  static YamlValue read(Path file) {
    LoaderOptions options = new LoaderOptions();
    options.setMergeOnCompose(true);
    try (Reader in = new UnicodeReader(Files.newInputStream(file))) {
      Node root = new Yaml(options).compose(in);
      if (root == null) {
        throw new DeltaException(file + ", line 1: the config is empty. List its 'shares'.");
      }
      return new YamlValue(file, "the config", root, root);
    } catch (MarkedYAMLException e) {
      String context =
          e.getContextMark() == null
              ? ""
              : ", " + e.getContext() + " from line " + (e.getContextMark().getLine() + 1);
      throw new DeltaException(
          "%s, line %d: this is not valid YAML: %s%s."
              .formatted(file, e.getProblemMark().getLine() + 1, e.getProblem(), context));
    } catch (NoSuchFileException e) {
      throw new DeltaException("There is no config file " + file + ". Check the path.", e);
    } catch (IOException | YAMLException e) {
      throw new DeltaException(
          "Cannot read " + file + " as YAML in UTF-8: " + e.getMessage() + ".", e);
    }
  }

  /** Names the file and the line, for an error. */
  String place() {
    return file + ", line " + line;
  }

  DeltaException mistake(String problem) {
    return new DeltaException(place() + ": " + name + " " + problem);
  }

  Map<String, YamlValue> entries() {
    if (!(node instanceof MappingNode mapping)) {
      throw mistake("must hold lines of the form 'key: value'.");
    }
    Map<String, YamlValue> entries = new LinkedHashMap<>();
    for (NodeTuple tuple : mapping.getValue()) {
      Node at = tuple.getKeyNode();
      String key = new YamlValue(file, "a key", at, at).text();
      YamlValue value = new YamlValue(file, "'" + key + "'", at, tuple.getValueNode());
      if (entries.put(key, value) != null) {
        throw value.mistake("is given twice. Remove one.");
      }
    }
    return entries;
  }

  /** Refuses any other key, since ignoring a misspelled filter would share too much. */
  YamlValue only(String... keys) {
    List<String> known = List.of(keys);
    entries()
        .forEach(
            (key, value) -> {
              if (!known.contains(key)) {
                String nearest = Spelling.nearest(key, known);
                throw value.mistake(
                    "is not a key of "
                        + name
                        + (Spelling.isClose(key, nearest)
                            ? ". Did you mean '" + nearest + "'?"
                            : ". Check its indentation; the keys here are " + known + "."));
              }
            });
    return this;
  }

  /** Returns a key's value even if it was left empty, so that reading it fails. */
  Optional<YamlValue> find(String key) {
    return Optional.ofNullable(entries().get(key));
  }

  /** Returns a key's value, unless it was left empty. */
  Optional<YamlValue> optional(String key) {
    return find(key).filter(value -> !value.node.getTag().equals(Tag.NULL));
  }

  YamlValue required(String key) {
    return find(key).orElseThrow(() -> mistake("needs '" + key + "'."));
  }

  List<YamlValue> items() {
    if (!(node instanceof SequenceNode sequence)) {
      throw mistake("must be a list, with '- ' before each item.");
    }
    return sequence.getValue().stream()
        .map(item -> new YamlValue(file, "an item of " + name, item, item))
        .toList();
  }

  List<YamlValue> items(String key) {
    return optional(key).map(YamlValue::items).orElse(List.of());
  }

  String textOrEmpty() {
    if (!(node instanceof ScalarNode scalar)) {
      throw mistake("must be a single value. Put it in quotes if it has brackets or colons.");
    }
    return node.getTag().equals(Tag.NULL) ? "" : scalar.getValue();
  }

  String text() {
    String text = textOrEmpty();
    if (text.isBlank()) {
      throw mistake("has no value.");
    }
    return text;
  }

  /** Returns a local path, which is relative to the config's folder. */
  Path path() {
    try {
      return file.toAbsolutePath().resolveSibling(text()).normalize();
    } catch (InvalidPathException e) {
      throw mistake("is not a path: " + e.getReason() + ".");
    }
  }

  long number(String key, long otherwise, long min, long max) {
    return optional(key).map(value -> value.number(min, max)).orElse(otherwise);
  }

  private long number(long min, long max) {
    String text = text().strip();
    if (!text.matches("[0-9]{1,18}") || Long.parseLong(text) < min || Long.parseLong(text) > max) {
      throw mistake("must be a whole number from " + min + " to " + max + ".");
    }
    return Long.parseLong(text);
  }

  boolean flag(String key, boolean otherwise) {
    return optional(key).map(YamlValue::flag).orElse(otherwise);
  }

  private boolean flag() {
    return switch (text().toLowerCase(Locale.ROOT)) {
      case "true", "yes", "on" -> true;
      case "false", "no", "off" -> false;
      default -> throw mistake("must be true or false.");
    };
  }
}
