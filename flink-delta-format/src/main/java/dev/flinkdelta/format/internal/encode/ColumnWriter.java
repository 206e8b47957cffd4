package dev.flinkdelta.format.internal.encode;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DictionaryPageHeader;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;

/**
 * Turns one column of a row group into pages, and decides whether they use a dictionary.
 *
 * <p>Pages end only between batches, so always between rows, as the page index requires.
 */
final class ColumnWriter implements Shredder {
  private static final int MAX_DICTIONARY_BYTES = 2 << 20;
  private static final int SAMPLE = 2000;
  private static final int MAX_PAGE_ENTRIES = 1 << 16;
  private static final int MAX_BATCH_FOR_DICTIONARY = 1 << 20;

  private final StoredField field;
  private final ValueEncoder values;
  private final PageWorkspace scratch;
  private final ColumnPages pages;
  private final long expectedRows;
  private final AtomicBoolean failedLastTime;
  private final ByteSink repetitions = new ByteSink();

  // Left empty until the page has a null.
  private final ByteSink definitions = new ByteSink();

  private int entries;
  private int rows;
  private boolean dictionaryIsProven;

  ColumnWriter(
      StoredField field,
      ValueEncoder values,
      PageWorkspace scratch,
      long expectedRows,
      AtomicBoolean failedLastTime) {
    this.failedLastTime = failedLastTime;
    this.field = field;
    this.values = values;
    this.scratch = scratch;
    this.expectedRows = expectedRows;
    pages = new ColumnPages(PhysicalType.of(field.type()), scratch.codec);
  }

  StoredField field() {
    return field;
  }

  @Override
  public void write(byte[] data, FieldEntries added) {
    if (added.present > MAX_BATCH_FOR_DICTIONARY && values.usesDictionary) {
      try {
        endDictionary();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    if (field.repetitionLevel() > 0) {
      repetitions.write(added.repetitions, 0, added.count);
    }
    if (!added.isDense()) {
      padDefinitions();
      definitions.write(added.definitions, 0, added.count);
    }
    entries += added.count;
    if (added.present > 0) {
      values.add(data, added);
    }
  }

  /** Notes the rows of the batch just written, and ends the page if it is full. */
  void endBatch(int batchRows, int maxPageRows) throws IOException {
    rows += batchRows;
    if (values.dictionaryBytes() > MAX_DICTIONARY_BYTES) {
      endDictionary();
    }
    // A small sample misjudges values that repeat in long cycles, so the dictionary is dropped
    // early only if a full page has already shown that it does not help.
    if (values.usesDictionary
        && !dictionaryIsProven
        && values.count >= SAMPLE
        && failedLastTime.get()
        && !dictionaryPays(expectedRows)) {
      values.abandonDictionary();
    }
    if (rows >= maxPageRows
        || entries >= MAX_PAGE_ENTRIES
        || values.pageBytes() >= scratch.codec.pageBytes()
        || (values.usesDictionary && !dictionaryIsProven && values.plainBytes >= 1 << 20)) {
      endPage(expectedRows);
    }
  }

  /** Compresses what is pending, so that {@link #size} is close to the truth. */
  void endPage() throws IOException {
    endPage(expectedRows);
  }

  /** Returns the finished pages. */
  ColumnPages finish() throws IOException {
    endPage(0);
    if (values.usesDictionary) {
      endDictionary();
    }
    return pages;
  }

  /** Returns about the bytes that the column would take in the file. */
  long size() {
    return pages.size() + values.pageBytes() + values.dictionaryBytes() / 2;
  }

  long memory() {
    return pages.size() + values.memory() + repetitions.data.length + definitions.data.length;
  }

  private void endPage(long rowsToExpect) throws IOException {
    if (entries == 0) {
      return;
    }
    if (values.usesDictionary && !dictionaryIsProven) {
      dictionaryIsProven = dictionaryPays(rowsToExpect);
      failedLastTime.set(!dictionaryIsProven && values.count >= 4 * SAMPLE);
      if (!dictionaryIsProven) {
        values.abandonDictionary();
      }
    }
    ByteSink page = scratch.page;
    if (field.repetitionLevel() > 0) {
      writeLevels(repetitions, field.repetitionLevel(), page);
    }
    if (definitions.size > 0) {
      padDefinitions();
    }
    writeLevels(definitions, field.definitionLevel(), page);
    int nulls = entries - values.count;
    ValueRange range = values.count == 0 ? null : values.range();
    values.writePage(page);
    Encoding encoding = values.usesDictionary ? Encoding.PLAIN_DICTIONARY : Encoding.PLAIN;
    PageHeader header =
        new PageHeader(PageType.DATA_PAGE, 0, 0)
            .setData_page_header(new DataPageHeader(entries, encoding, Encoding.RLE, Encoding.RLE));
    pages.addData(header, scratch.seal(header), rows, nulls, range);
    entries = 0;
    rows = 0;
  }

  /**
   * Decides from the first page whether the dictionary is worth keeping. It is if it already makes
   * the page smaller, or if values repeat often enough to suggest that all distinct ones will fit
   * in it.
   */
  private boolean dictionaryPays(long rowsToExpect) {
    if (values.count == 0 || values.dictionaryBytes() + values.pageBytes() < values.plainBytes) {
      return values.count > 0;
    }
    double distinct = values.dictionaryCount();
    double expectedValues = (double) rowsToExpect * values.count / rows;
    double affordable =
        Math.min(expectedValues / 4, distinct * MAX_DICTIONARY_BYTES / values.dictionaryBytes());
    return affordable > distinct && distinct < -affordable * Math.expm1(-values.count / affordable);
  }

  private void endDictionary() throws IOException {
    if (dictionaryIsProven) {
      endPage(0);
      values.writeDictionary(scratch.page);
      PageHeader header =
          new PageHeader(PageType.DICTIONARY_PAGE, 0, 0)
              .setDictionary_page_header(
                  new DictionaryPageHeader(values.dictionaryCount(), Encoding.PLAIN_DICTIONARY));
      pages.setDictionary(header, scratch.seal(header));
    }
    values.abandonDictionary();
  }

  private void padDefinitions() {
    int from = definitions.skip(entries - definitions.size);
    Arrays.fill(definitions.data, from, entries, FieldEntries.PRESENT);
  }

  /** Writes and empties levels. An empty buffer means that every entry has the maximum level. */
  private void writeLevels(ByteSink levels, int max, ByteSink page) {
    int start = page.skip(4);
    int width = BitPacking.width(max);
    if (levels.size == 0) {
      BitPacking.writeRepeated(max, entries, width, page);
    } else {
      int[] wide = scratch.starts(entries);
      byte[] narrow = levels.data;
      for (int i = 0; i < entries; i++) {
        wide[i] = Math.min(narrow[i], max);
      }
      BitPacking.writeRuns(wide, entries, width, page);
    }
    Bytes.putInt(page.data, start, page.size - start - 4);
    levels.size = 0;
  }
}
