package dev.flinkdelta.table.internal.catalog;

import dev.flinkdelta.core.internal.metastore.Entry;
import org.apache.flink.table.catalog.CatalogTable;
import org.apache.flink.table.catalog.CatalogView;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.catalog.ResolvedCatalogView;

/** Turns Flink's views and declarations into the text that a metastore keeps, and back. */
final class Definitions {
  private Definitions() {}

  static Entry.Declared of(ResolvedCatalogTable table) {
    return new Entry.Declared(table.toProperties());
  }

  /** A view's columns, comment and options are kept in the form of a table's. */
  static Entry.View of(ResolvedCatalogView view) {
    CatalogTable shape =
        CatalogTable.newBuilder()
            .schema(view.getUnresolvedSchema())
            .comment(view.getComment())
            .options(view.getOptions())
            .build();
    return new Entry.View(
        new ResolvedCatalogTable(shape, view.getResolvedSchema()).toProperties(),
        view.getOriginalQuery(),
        view.getExpandedQuery());
  }

  static CatalogTable table(Entry.Declared declared) {
    return CatalogTable.fromProperties(declared.properties());
  }

  static CatalogView view(Entry.View view) {
    CatalogTable shape = CatalogTable.fromProperties(view.properties());
    return CatalogView.of(
        shape.getUnresolvedSchema(),
        shape.getComment(),
        view.query(),
        view.expandedQuery(),
        shape.getOptions());
  }
}
