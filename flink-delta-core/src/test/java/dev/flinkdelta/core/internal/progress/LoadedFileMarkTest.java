package dev.flinkdelta.core.internal.progress;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.core.internal.storage.Location;
import org.junit.jupiter.api.Test;

class LoadedFileMarkTest {
  @Test
  void aFileIsKnownByItsStoreAndNotByTheSpellingOfTheScheme() {
    assertThat(id("s3a://landing/a.csv")).isEqualTo(id("s3://landing/a.csv"));
    assertThat(id("abfss://c@a/a.csv")).isEqualTo(id("abfs://c@a/a.csv"));
    assertThat(id("gs://landing/a.csv")).isNotEqualTo(id("s3://landing/a.csv"));
    assertThat(id("hdfs:///landing/a.csv")).isNotEqualTo(id("/landing/a.csv"));
  }

  private static String id(String path) {
    return LoadedFileMark.of(Location.parse(path), 1).appId();
  }
}
