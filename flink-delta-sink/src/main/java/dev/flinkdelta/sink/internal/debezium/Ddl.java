package dev.flinkdelta.sink.internal.debezium;

import dev.flinkdelta.rows.internal.enforce.BadRowException;
import dev.flinkdelta.sink.internal.change.ChangeEvent;
import dev.flinkdelta.sink.internal.change.LogPosition;
import dev.flinkdelta.sink.internal.change.SourceTable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** Finds what a statement of DDL renames, drops or truncates. All else in it is passed over. */
final class Ddl {
  /** What may follow DROP in ALTER TABLE, other than a column. */
  private static final Set<String> NOT_COLUMNS =
      Set.of(
          "INDEX",
          "KEY",
          "PRIMARY",
          "FOREIGN",
          "CONSTRAINT",
          "CHECK",
          "SYSTEM",
          "PERIOD",
          "UNIQUE");

  private record Token(String text, boolean quoted) {
    boolean is(String word) {
      return !quoted && text.equalsIgnoreCase(word);
    }
  }

  private final List<Token> tokens = new ArrayList<>();
  private final String text;
  private final SourceTable context;
  private final LogPosition position;
  private final List<ChangeEvent> found = new ArrayList<>();
  private int next;

  /** Takes the table that Debezium names, whose database and schema are those of bare names. */
  Ddl(String text, SourceTable context, LogPosition position) {
    this.text = text;
    this.context = context;
    this.position = position;
    for (int at = 0; at < text.length(); ) {
      at = scan(at);
    }
  }

  List<ChangeEvent> events() {
    if (take("TRUNCATE")) {
      take("TABLE");
      found.add(new ChangeEvent.Truncate(table(), position));
    } else if (take("DROP", "TABLE") || take("DROP", "TABLES")) {
      take("IF", "EXISTS");
      do {
        found.add(new ChangeEvent.DropTable(table(), position));
      } while (take(","));
    } else if (take("RENAME", "TABLE") || take("RENAME", "TABLES")) {
      take("IF", "EXISTS");
      do {
        SourceTable from = table();
        take("TO");
        found.add(new ChangeEvent.RenameTable(from, table(), position));
      } while (take(","));
    } else if ((take("DROP", "DATABASE") || take("DROP", "SCHEMA")) && !context.name().isEmpty()) {
      // Debezium sends this once for each of the database's tables.
      found.add(new ChangeEvent.DropTable(context, position));
    } else if (take("CREATE", "OR", "REPLACE", "TABLE")) {
      found.add(new ChangeEvent.DropTable(table(), position));
    } else if (take("ALTER")) {
      take("ONLINE");
      take("IGNORE");
      if (take("TABLE")) {
        take("IF", "EXISTS");
        alter(table());
      }
    }
    return found;
  }

  SourceTable table() {
    List<String> parts = new ArrayList<>(List.of(name()));
    while (take(".")) {
      parts.add(0, name());
    }
    // A server that ignores case keeps the DDL as it was typed, but spells its events one way.
    parts.set(0, parts.get(0).equalsIgnoreCase(context.name()) ? context.name() : parts.get(0));
    if (parts.size() == 2 && parts.get(1).equalsIgnoreCase(context.database())) {
      parts.set(1, Objects.requireNonNull(context.database()));
    }
    if (parts.size() > 2) {
      return new SourceTable(parts.get(2), parts.get(1), parts.get(0));
    } else if (parts.size() == 1) {
      return new SourceTable(context.database(), context.schema(), parts.get(0));
    }
    return context.schema() == null
        ? new SourceTable(parts.get(1), null, parts.get(0))
        : new SourceTable(context.database(), parts.get(1), parts.get(0));
  }

  private void alter(SourceTable table) {
    Map<String, String> renames = new LinkedHashMap<>();
    SourceTable newName = null;
    do {
      if (take("RENAME", "COLUMN")) {
        take("IF", "EXISTS");
        String from = name();
        take("TO");
        renames.put(from, name());
      } else if (take("CHANGE")) {
        take("COLUMN");
        take("IF", "EXISTS");
        renames.put(name(), name());
      } else if (take("RENAME") && !take("INDEX") && !take("KEY")) {
        take("TO");
        take("AS");
        newName = table();
      } else if (Stream.of("DROP", "TRUNCATE", "EXCHANGE")
          .anyMatch(verb -> take(verb, "PARTITION"))) {
        found.add(
            new ChangeEvent.Rejected(
                table,
                "the database has removed a partition's rows without saying which. Delete them in the table too",
                text,
                position));
      } else if (take("DROP") && (take("COLUMN") || NOT_COLUMNS.stream().noneMatch(this::take))) {
        take("IF", "EXISTS");
        found.add(new ChangeEvent.DropColumn(table, name(), position));
      }
    } while (toNextClause());
    renames.entrySet().removeIf(rename -> rename.getKey().equals(rename.getValue()));
    rename(table, renames);
    if (newName != null) {
      found.add(new ChangeEvent.RenameTable(table, newName, position));
    }
  }

  /** The renames of one statement happen at once, so two columns may swap their names. */
  private void rename(SourceTable table, Map<String, String> renames) {
    String detour = renames.values().stream().anyMatch(renames::containsKey) ? "__renamed" : "";
    if (!detour.isEmpty()) {
      renames.keySet().forEach(from -> renameColumn(table, from, from + detour));
    }
    renames.forEach((from, to) -> renameColumn(table, from + detour, to));
  }

  private void renameColumn(SourceTable table, String from, String to) {
    found.add(new ChangeEvent.RenameColumn(table, from, to, position));
  }

  private boolean toNextClause() {
    for (int depth = 0; next < tokens.size(); ) {
      Token token = tokens.get(next++);
      depth += token.is("(") ? 1 : token.is(")") ? -1 : 0;
      if (depth == 0 && token.is(",")) {
        return true;
      }
    }
    return false;
  }

  private boolean take(String... words) {
    for (int i = 0; i < words.length; i++) {
      if (next + i >= tokens.size() || !tokens.get(next + i).is(words[i])) {
        return false;
      }
    }
    next += words.length;
    return true;
  }

  private String name() {
    if (next == tokens.size()) {
      throw new BadRowException("its DDL ends where a name should follow");
    }
    return tokens.get(next++).text();
  }

  /** Reads the token, comment or space that starts here, and returns where the next one starts. */
  private int scan(int at) {
    char first = text.charAt(at);
    if (Character.isWhitespace(first)) {
      return at + 1;
    } else if (text.startsWith("/*", at)) {
      return after("*/", at + 2);
    } else if (first == '#' || text.startsWith("-- ", at)) {
      return after("\n", at);
    } else if (first == '`' || first == '"' || first == '\'') {
      return quoted(at, first);
    }
    int end = at + 1;
    while (isWord(first) && end < text.length() && isWord(text.charAt(end))) {
      end++;
    }
    tokens.add(new Token(text.substring(at, end), false));
    return end;
  }

  private int quoted(int start, char quote) {
    StringBuilder content = new StringBuilder();
    int at = start + 1;
    for (; at < text.length(); at++) {
      char c = text.charAt(at);
      boolean more = at + 1 < text.length();
      if (more && (c == quote ? text.charAt(at + 1) == quote : c == '\\' && quote != '`')) {
        c = text.charAt(++at);
      } else if (c == quote) {
        break;
      }
      content.append(c);
    }
    tokens.add(new Token(content.toString(), true));
    return at + 1;
  }

  private int after(String end, int from) {
    int at = text.indexOf(end, from);
    return at < 0 ? text.length() : at + end.length();
  }

  private static boolean isWord(char c) {
    return Character.isLetterOrDigit(c) || c == '_' || c == '$' || c > 127;
  }
}
