package dev.flinkdelta.sink.internal.plan;

import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.rows.internal.index.PrimaryKeys;
import dev.flinkdelta.rows.internal.options.MirrorOptions;
import dev.flinkdelta.rows.internal.options.ValidatedOptions;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ReadableConfig;
import org.jspecify.annotations.Nullable;

/**
 * An option of the form {@code pattern=value;pattern=value}. The first rule wins whose regular
 * expression matches all of one of a table's spellings.
 */
public record TableRules(List<Rule> rules) implements Serializable {
  /** One pattern and its value. */
  public record Rule(Pattern pattern, String value) implements Serializable {}

  /** Reads an option whose values are lists of columns. One without a pattern is for any table. */
  public static TableRules ofColumns(ReadableConfig options, ConfigOption<String> option) {
    return of(options, option, ".*");
  }

  private static TableRules of(
      ReadableConfig options, ConfigOption<String> option, @Nullable String defaultPattern) {
    String text = options.getOptional(option).orElse("");
    List<Rule> rules = new ArrayList<>();
    for (String rule : text.split(";", -1)) {
      int equals = rule.lastIndexOf('=');
      if (equals > 0) {
        Pattern pattern = compile(option, text, rule.substring(0, equals));
        rules.add(new Rule(pattern, rule.substring(equals + 1).strip()));
      } else if (equals < 0 && defaultPattern != null && !rule.isBlank()) {
        rules.add(new Rule(Pattern.compile(defaultPattern), rule.strip()));
      } else if (!rule.isBlank()) {
        throw ValidatedOptions.badValue(
            option, text, "Write 'pattern=value', with a semicolon between two rules.");
      }
    }
    return new TableRules(rules);
  }

  /** Reads an option that is one pattern, as a rule without a value. */
  public static TableRules ofPattern(ReadableConfig options, ConfigOption<String> option) {
    return new TableRules(
        options.getOptional(option).map(text -> new Rule(compile(option, text, text), "")).stream()
            .toList());
  }

  /** Reads an option whose values are names, in which {@code $1} is what a group has matched. */
  public static TableRules ofNames(ReadableConfig options, ConfigOption<String> option) {
    TableRules names = of(options, option, null);
    for (Rule rule : names.rules) {
      try {
        // The empty alternative makes any pattern match, so replaceFirst checks the group
        // references.
        Matcher any = Pattern.compile("|" + rule.pattern().pattern()).matcher("");
        if (any.replaceFirst(rule.value()).chars().filter(c -> c == '.').count() > 1
            || rule.value().isEmpty()) {
          throw new IllegalArgumentException("A name is 'table' or 'database.table'");
        }
      } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
        throw ValidatedOptions.badValue(option, options.get(option), e.getMessage() + ".");
      }
    }
    return names;
  }

  /** Gives a sink for one table of records the key and partition columns that options name. */
  public static SinkSpec forOneTable(SinkSpec spec) {
    return applyTo(spec, spec.table().root().name());
  }

  /** Returns a sink's settings for one of its tables. */
  public static SinkSpec applyTo(SinkSpec spec, String table) {
    Metadata shared = spec.definition();
    List<String> name = List.of(table);
    Metadata partitioned =
        shared.withSchema(
            shared.schema(),
            ofColumns(spec.options(), MirrorOptions.PARTITION_BY)
                .columns(name)
                .orElse(shared.partitionColumns()));
    return spec.withDefinition(
        ofColumns(spec.options(), MirrorOptions.PRIMARY_KEY)
            .columns(name)
            .map(key -> PrimaryKeys.define(partitioned, key))
            .orElse(partitioned));
  }

  public boolean isEmpty() {
    return rules.isEmpty();
  }

  /** Returns the value for a table, with the groups of the pattern filled in. */
  public Optional<String> name(List<String> spellings) {
    return find(
        spellings,
        (match, value) -> {
          StringBuilder name = new StringBuilder();
          match.appendReplacement(name, value);
          return name.toString();
        });
  }

  /** Returns the value for a table as a list of columns, which may be empty. */
  public Optional<List<String>> columns(List<String> spellings) {
    return find(
        spellings,
        (match, value) ->
            ColumnPath.parseList(value).stream()
                .map(path -> String.join(".", path.names()))
                .toList());
  }

  public boolean matches(List<String> spellings) {
    return find(spellings, (match, value) -> value).isPresent();
  }

  private <T> Optional<T> find(List<String> spellings, BiFunction<Matcher, String, T> result) {
    for (Rule rule : rules) {
      for (String spelling : spellings) {
        Matcher match = rule.pattern().matcher(spelling);
        if (match.matches()) {
          return Optional.of(result.apply(match, rule.value()));
        }
      }
    }
    return Optional.empty();
  }

  private static Pattern compile(ConfigOption<String> option, String text, String pattern) {
    try {
      return Pattern.compile(pattern.strip());
    } catch (PatternSyntaxException e) {
      throw ValidatedOptions.badValue(
          option, text, "`" + pattern + "` is no regular expression: " + e.getDescription() + ".");
    }
  }
}
