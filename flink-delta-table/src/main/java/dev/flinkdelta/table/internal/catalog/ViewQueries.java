package dev.flinkdelta.table.internal.catalog;

import dev.flinkdelta.core.internal.metastore.Entry;
import dev.flinkdelta.table.internal.sql.SqlText;
import dev.flinkdelta.table.internal.sql.Token;
import dev.flinkdelta.table.internal.sql.Tokens;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.table.api.config.TableConfigOptions;
import org.apache.flink.table.catalog.ObjectPath;

/**
 * Lets a view find its tables under whatever name its catalog has now. Flink writes the name that
 * the catalog had into the view's query.
 */
final class ViewQueries {
  /** The property of a view that holds the name of its catalog when it was made. */
  static final String CATALOG = "flink.catalogName";

  private ViewQueries() {}

  /** Returns the view's expanded query, with the catalog's present name in place of its old one. */
  static String inCatalog(Entry.View view, NameResolver names) {
    String catalog = names.catalog();
    String query = view.expandedQuery();
    String recorded = view.properties().get(CATALOG);
    String old = recorded == null ? guessCatalog(view, catalog, names) : recorded;
    if (old.equals(catalog)) {
      return query;
    }
    StringBuilder renamed = new StringBuilder();
    int copied = 0;
    for (Reference reference : references(query)) {
      String database = reference.table().getDatabaseName();
      // alias.column.field has three parts too, so rename only if the middle part is a database.
      if (reference.isIn(old)
          && (DatabaseCatalog.isBuiltIn(database) || names.metastore().databaseExists(database))) {
        renamed.append(query, copied, reference.catalog().start()).append(SqlText.name(catalog));
        copied = reference.catalog().end();
      }
    }
    return renamed.append(query, copied, query.length()).toString();
  }

  /**
   * Release 0.1.0 did not record the name. It is taken to be the one that Flink added to the user's
   * text, if every table under it is here. A catalog that the user named may well be another one.
   */
  private static String guessCatalog(Entry.View view, String catalog, NameResolver names) {
    List<Reference> expanded = references(view.expandedQuery());
    List<Reference> typed = references(view.query());
    if (!in(expanded, catalog).isEmpty()) {
      return catalog;
    }
    return expanded.stream()
        .map(reference -> reference.catalog().value())
        .distinct()
        .filter(name -> !name.equals(TableConfigOptions.TABLE_CATALOG_NAME.defaultValue()))
        .filter(name -> in(expanded, name).size() > in(typed, name).size())
        .filter(name -> in(expanded, name).stream().allMatch(names::exists))
        .findFirst()
        .orElse(catalog);
  }

  private static List<ObjectPath> in(List<Reference> references, String catalog) {
    return references.stream().filter(found -> found.isIn(catalog)).map(Reference::table).toList();
  }

  /** Finds the names of three parts or more. */
  private static List<Reference> references(String query) {
    List<Reference> found = new ArrayList<>();
    for (Tokens sql = Tokens.of(query); !sql.atEnd(); sql.next()) {
      if (!sql.peek(-1).is(".")
          && sql.peek(1).is(".")
          && sql.peek(3).is(".")
          && Stream.of(0, 2, 4)
              .map(sql::peek)
              .allMatch(part -> part.isName() && !part.value().isBlank())) {
        found.add(
            new Reference(sql.peek(), new ObjectPath(sql.peek(2).value(), sql.peek(4).value())));
      }
    }
    return found;
  }

  private record Reference(Token catalog, ObjectPath table) {
    boolean isIn(String name) {
      return catalog.value().equals(name);
    }
  }
}
