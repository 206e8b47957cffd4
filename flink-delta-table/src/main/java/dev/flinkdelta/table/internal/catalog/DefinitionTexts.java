package dev.flinkdelta.table.internal.catalog;

import dev.flinkdelta.core.internal.metastore.Entry;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.table.catalog.CatalogTable;
import org.apache.flink.table.catalog.CatalogView;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.catalog.ResolvedCatalogView;

/** Turns Flink's views and declarations into the text that a metastore keeps, and back. */
final class DefinitionTexts {
  private DefinitionTexts() {}

  static Entry.Declared of(ResolvedCatalogTable table) {
    return new Entry.Declared(table.toProperties());
  }

  /** A view's columns, comment and options are kept in the form of a table's. */
  static Entry.View of(ResolvedCatalogView view, String catalog) {
    CatalogTable shape =
        CatalogTable.newBuilder()
            .schema(view.getUnresolvedSchema())
            .comment(view.getComment())
            .options(view.getOptions())
            .build();
    Map<String, String> properties =
        new HashMap<>(new ResolvedCatalogTable(shape, view.getResolvedSchema()).toProperties());
    properties.put(ViewQueries.CATALOG, catalog);
    return new Entry.View(properties, view.getOriginalQuery(), view.getExpandedQuery());
  }

  static CatalogTable table(Entry.Declared declared) {
    return CatalogTable.fromProperties(declared.properties());
  }

  static CatalogView view(Entry.View view, NameResolver names) {
    Map<String, String> properties = new HashMap<>(view.properties());
    properties.remove(ViewQueries.CATALOG);
    CatalogTable shape = CatalogTable.fromProperties(properties);
    return CatalogView.of(
        shape.getUnresolvedSchema(),
        shape.getComment(),
        view.query(),
        ViewQueries.inCatalog(view, names),
        shape.getOptions());
  }
}
