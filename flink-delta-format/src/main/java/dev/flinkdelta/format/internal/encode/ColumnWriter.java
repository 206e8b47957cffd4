package dev.flinkdelta.format.internal.encode;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DictionaryPageHeader;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.jspecify.annotations.Nullable;

/**
 * Turns one column of a row group into pages, and decides whether they use a dictionary.
 *
 * <p>Pages end only between batches, so always between rows, as the page index requires.
 */
final class ColumnWriter implements Shredder {
  private static final int MAX_DICTIONARY_BYTES = 2 << 20;
  private static final int SAMPLE = 2000;
  private static final int DOUBTED_PAGES = 8;
  private static final int MAX_PAGE_ROWS = 20_000;
  private static final int MIN_PAGE_ROWS = 500;
  // About what a pending page takes: for a row, for an id, and for a value that may yet be
  // distinct.
  private static final int BYTES_PER_ROW = 3;
  private static final int BYTES_PER_ID = 12;
  private static final int BYTES_PER_VALUE = 60;
  private static final int MAX_PAGE_ENTRIES = 1 << 16;
  private static final int MAX_BATCH_FOR_DICTIONARY = 1 << 20;
  // A short page stays in the cache, and only zstd's longer search gains from a long one.
  private static final int PAGE_BYTES = 256 << 10;
  private static final int LONG_PAGE_BYTES = 1 << 20;
  private static final List<Encoding> ONLY_IDS = List.of(Encoding.PLAIN_DICTIONARY);

  private final StoredField field;
  private final ValueEncoder values;
  private final PageWorkspace scratch;
  private final ColumnPages pages;
  private final long expectedRows;
  private final ColumnHistory history;
  private final boolean deltaEncodings;
  private final int width;
  private final @Nullable BloomFilterBuilder bloomFilter;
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
      ColumnHistory history,
      FileSettings settings) {
    this.history = history;
    this.deltaEncodings = settings.deltaEncodings();
    this.bloomFilter =
        settings.bloomFilterColumns().contains(field.path()) ? new BloomFilterBuilder() : null;
    this.width = PhysicalType.of(field.type()).width();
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

  /**
   * Notes the rows of the batch just written, and ends the page if it is full.
   *
   * @param memoryShare what a pending page may take, so that those of many columns fit together
   */
  void endBatch(int batchRows, long memoryShare) throws IOException {
    rows += batchRows;
    if (values.dictionaryBytes() > MAX_DICTIONARY_BYTES) {
      endDictionary();
    }
    // A small sample misjudges values that repeat in long cycles, so the dictionary is dropped
    // early only if a full page has lately shown that it does not help.
    if (values.usesDictionary
        && !dictionaryIsProven
        && values.count >= SAMPLE
        && history.doubtsDictionaryFor.get() > 0
        && !dictionaryPays(expectedRows)) {
      values.abandonDictionary();
    }
    if (rows >= MAX_PAGE_ROWS
        || (rows >= MIN_PAGE_ROWS && pageMemory() >= memoryShare)
        || entries >= MAX_PAGE_ENTRIES
        || values.pageBytes() >= (history.valuePages.repaysEffort() ? LONG_PAGE_BYTES : PAGE_BYTES)
        || (values.usesDictionary && !dictionaryIsProven && values.plainBytes >= 1 << 20)) {
      endPage(expectedRows);
    }
  }

  private long pageMemory() {
    int perValue = values.usesDictionary && dictionaryIsProven ? BYTES_PER_ID : BYTES_PER_VALUE;
    return (long) rows * BYTES_PER_ROW + (long) Math.min(rows, values.count) * perValue;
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
    if (bloomFilter != null) {
      pages.setBloomFilter(bloomFilter.build());
    }
    return pages;
  }

  /** Returns about the bytes that the column would take in the file. */
  long size() {
    return pages.size() + values.pageBytes() + values.dictionaryBytes() / 2;
  }

  long memory() {
    return pages.memory()
        + values.memory()
        + repetitions.data.length
        + definitions.data.length
        + (bloomFilter == null ? 0 : bloomFilter.memory());
  }

  private void endPage(long rowsToExpect) throws IOException {
    if (entries == 0) {
      return;
    }
    if (values.usesDictionary && !dictionaryIsProven) {
      dictionaryIsProven = dictionaryPays(rowsToExpect);
      boolean failed = !dictionaryIsProven && values.count >= 4 * SAMPLE;
      history.doubtsDictionaryFor.set(failed ? (long) DOUBTED_PAGES * values.count : 0);
      if (!dictionaryIsProven) {
        values.abandonDictionary();
      }
    } else if (!values.usesDictionary) {
      history.doubtsDictionaryFor.addAndGet(-values.count);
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
    if (bloomFilter != null) {
      bloomFilter.addPlain(values.plain, width);
    }
    PageFormat format = writeValues(page);
    PageHeader header =
        new PageHeader(PageType.DATA_PAGE, 0, 0)
            .setData_page_header(
                new DataPageHeader(entries, format.encoding(), Encoding.RLE, Encoding.RLE));
    pages.addData(header, scratch.seal(header, format.effort()), rows, nulls, range);
    entries = 0;
    rows = 0;
  }

  /** Adds the values to a page that holds their levels, in the format that suits the column. */
  private PageFormat writeValues(ByteSink page) throws IOException {
    int levels = page.size;
    FormatChooser.Sample sample =
        encoding -> {
          page.size = levels;
          values.write(encoding, page);
          return page;
        };
    PageFormat format =
        values.usesDictionary
            ? history.idPages.choose(ONLY_IDS, values.pageBytes(), sample, scratch)
            : history.valuePages.choose(
                deltaEncodings && values.count > 0 ? values.encodings() : ValueEncoder.ONLY_PLAIN,
                values.pageBytes(),
                sample,
                scratch);
    sample.encode(format.encoding());
    values.clear();
    return format;
  }

  /**
   * Decides from the first page whether the dictionary is worth keeping. It is if it already makes
   * the page smaller, or if values repeat often enough to suggest that all distinct ones will fit
   * in it.
   */
  private boolean dictionaryPays(long rowsToExpect) {
    if (deltaEncodings && values.fillsItsRange()) {
      return false;
    }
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
      ByteSink page = scratch.page;
      values.writeDictionary(page);
      if (bloomFilter != null) {
        bloomFilter.addPlain(page, width);
      }
      PageFormat format =
          history.dictionaryPages.choose(
              ValueEncoder.ONLY_PLAIN, page.size, encoding -> page, scratch);
      PageHeader header =
          new PageHeader(PageType.DICTIONARY_PAGE, 0, 0)
              .setDictionary_page_header(
                  new DictionaryPageHeader(values.dictionaryCount(), Encoding.PLAIN_DICTIONARY));
      pages.setDictionary(header, scratch.seal(header, format.effort()));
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
