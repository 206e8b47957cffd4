package dev.flinkdelta.format.internal.read;

import dev.flinkdelta.core.internal.expr.Bounds;
import dev.flinkdelta.core.internal.expr.Predicate;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.format.internal.decode.ParquetField;
import dev.flinkdelta.format.internal.decode.ParquetFile;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnIndex;
import org.apache.parquet.format.PageLocation;
import org.apache.parquet.format.RowGroup;
import org.roaringbitmap.RoaringBitmap;

/** Rules out row groups and pages by their statistics and Bloom filters. */
final class Pruner {
  private final ParquetFile file;
  private final Predicate filter;
  private final ReadCounters counters;
  private final Map<ColumnPath, Bounds> constant = new HashMap<>();
  private final Map<ColumnPath, ColumnBounds> stored = new HashMap<>();

  Pruner(ParquetFile file, FileColumns columns, FileRead read) {
    this.file = file;
    this.filter = read.plan.filter();
    this.counters = read.counters;
    for (ColumnPath path : filter.columns()) {
      List<StructField> chain = read.plan.table().schema().along(path).orElse(List.of());
      if (chain.isEmpty()) {
        continue;
      }
      StructField last = chain.get(chain.size() - 1);
      if (read.isPartition(chain.get(0))) {
        constant.put(path, Bounds.exactly(read.partitionValue(last)));
        continue;
      }
      ParquetField field = columns.find(chain);
      if (field == null) {
        constant.put(path, Bounds.ALL_NULL);
      } else if (field.isLeaf() && field.repetition() == 0) {
        stored.put(path, new ColumnBounds(file, field, last.type(), columns.rebase()));
      }
    }
  }

  /** Returns the positions that may match, in a row group that starts at {@code first}. */
  RoaringBitmap candidates(RowGroup group, long first) throws IOException {
    Map<ColumnPath, Bounds> bounds = new HashMap<>(constant);
    stored.forEach((path, column) -> bounds.put(path, column.ofRowGroup(group)));
    return new Search(group, first, bounds).candidates(filter);
  }

  private final class Search {
    private final RowGroup group;
    private final long first;
    private final long end;
    private final Map<ColumnPath, Bounds> bounds;
    private final BloomFilters bloomFilters;
    private final Map<ColumnPath, List<Bounds>> pageBounds = new HashMap<>();
    private final Map<ColumnPath, List<PageLocation>> pages = new HashMap<>();

    Search(RowGroup group, long first, Map<ColumnPath, Bounds> bounds) {
      this.group = group;
      this.first = first;
      this.end = first + group.getNum_rows();
      this.bounds = bounds;
      this.bloomFilters = new BloomFilters(file, group);
    }

    RoaringBitmap candidates(Predicate predicate) throws IOException {
      RoaringBitmap rows = rows(predicate);
      pages.forEach(
          (path, list) -> {
            for (int page = 0; page < list.size(); page++) {
              if (!rows.intersects(start(list, page), start(list, page + 1))) {
                counters.pagesSkipped.increment();
              }
            }
          });
      return rows;
    }

    private RoaringBitmap rows(Predicate predicate) throws IOException {
      RoaringBitmap rows = new RoaringBitmap();
      if (!predicate.mightMatch(path -> bounds.getOrDefault(path, Bounds.UNKNOWN))) {
        return rows;
      } else if (predicate instanceof Predicate.Or or) {
        for (Predicate term : or.terms()) {
          rows.or(rows(term));
        }
        return rows;
      }
      rows.add(first, end);
      if (predicate instanceof Predicate.And and) {
        for (Predicate term : and.terms()) {
          rows.and(rows(term));
        }
      } else if (predicate instanceof Predicate.Leaf leaf) {
        ColumnBounds column = stored.get(leaf.column());
        if (column != null && !bloomFilters.mightMatch(leaf, column.field(), column.type())) {
          return new RoaringBitmap();
        }
        List<Bounds> perPage = pageBounds(leaf.column());
        List<PageLocation> list = pages.getOrDefault(leaf.column(), List.of());
        for (int page = 0; page < perPage.size(); page++) {
          if (!leaf.mightMatch(perPage.get(page))) {
            rows.remove(start(list, page), start(list, page + 1));
          }
        }
      }
      return rows;
    }

    private long start(List<PageLocation> list, int page) {
      return page == list.size() ? end : first + list.get(page).getFirst_row_index();
    }

    private List<Bounds> pageBounds(ColumnPath path) throws IOException {
      ColumnBounds column = stored.get(path);
      if (column != null && !pageBounds.containsKey(path)) {
        ColumnChunk chunk = ParquetFile.chunk(group, column.field());
        ColumnIndex index = file.columnIndex(chunk);
        List<PageLocation> list = index == null ? List.of() : file.pages(chunk);
        pages.put(path, list);
        pageBounds.put(
            path,
            index != null && index.getNull_pagesSize() == list.size()
                ? column.ofPages(index)
                : List.of());
      }
      return pageBounds.getOrDefault(path, List.of());
    }
  }
}
