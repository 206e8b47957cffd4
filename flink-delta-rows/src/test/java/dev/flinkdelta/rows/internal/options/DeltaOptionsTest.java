package dev.flinkdelta.rows.internal.options;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.core.internal.log.TableRef;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.description.HtmlFormatter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DeltaOptionsTest {
  @ParameterizedTest
  @CsvSource({
    "startingVerison,startingVersion",
    "tablepath,table-path",
    "target-file-size,sink.target-file-size",
    "merge_schema,mergeSchema",
    "compaction.min-files,sink.compaction.min-files",
    "delta.apendOnly,delta.appendOnly"
  })
  void aMistypedNameIsRefusedWithTheNearestRightOne(String typed, String meant) {
    assertThatThrownBy(() -> ValidatedOptions.of(Map.of(typed, "1")))
        .hasMessageContainingAll("'" + typed + "'", "Did you mean '" + meant + "'?");
  }

  @ParameterizedTest
  @CsvSource({
    "versionAsOf,-1",
    "versionAsOf,three",
    "mode,stream",
    "sink.buffer-size,0",
    "delta.logRetentionDuration,1 month",
    "delta.parquet.compression.codec,brotli"
  })
  void aBadValueIsRefusedWithItsOptionNamed(String key, String value) {
    assertThatThrownBy(() -> ValidatedOptions.of(Map.of(key, value)))
        .hasMessageContainingAll("'" + key + "'", "'" + value + "'");
  }

  @ParameterizedTest
  @CsvSource({
    "colour,lists them all",
    "sink.rolling-policy.file-size,lists them all",
    "delta.owner,must not start with",
    "delta.enableIcebergCompatV1,is a Delta table property",
    "delta.universalFormat.config.hudi.x,is a Delta table property",
    "precombine.field,sink.ordering-column"
  })
  void nothingFarOffIsSuggested(String typed, String advice) {
    assertThatThrownBy(() -> ValidatedOptions.of(Map.of(typed, "1")))
        .hasMessageContainingAll("'" + typed + "'", advice)
        .hasMessageNotContaining("Did you mean");
  }

  @Test
  void propertiesAreStoredAsSparkReadsThem() {
    assertThat(
            ValidatedOptions.of(
                    Map.of(
                        "delta.appendOnly",
                        " true",
                        "delta.checkpointInterval",
                        "5 ",
                        "bucket",
                        "4"))
                .tableProperties())
        .isEqualTo(Map.of("delta.appendOnly", "true", "delta.checkpointInterval", "5"));
  }

  @Test
  void caseAndAliasesAreAcceptedAndSecretsStayOutOfText() {
    ValidatedOptions options =
        ValidatedOptions.of(
            Map.of(
                "PATH",
                "/t",
                "versionasof",
                "3",
                "delta.appendonly",
                "true",
                "fs.s3a.secret.key",
                "hush"));
    assertThat(options.config().get(DeltaOptions.VERSION_AS_OF)).isEqualTo(3);
    assertThat(options.config().get(DeltaOptions.TABLE_PATH)).endsWith("/t");
    assertThat(options.tableProperties()).containsOnlyKeys("delta.appendOnly");
    assertThat(options + " " + TableRef.of("/t", options.fsOptions()))
        .contains("/t")
        .doesNotContain("hush");
  }

  @Test
  void theReferencePageIsMadeFromTheDeclarations() throws IOException {
    StringBuilder tables = new StringBuilder();
    for (DeltaOptions.Scope scope : DeltaOptions.Scope.values()) {
      tables
          .append("\n## ")
          .append(scope.name().charAt(0))
          .append(scope.name().substring(1).toLowerCase(Locale.ROOT))
          .append(" options\n\n| option | default | meaning |\n|---|---|---|\n");
      DeltaOptions.all().forEach((option, its) -> tables.append(its == scope ? row(option) : ""));
    }
    Path page = Path.of(System.getProperty("project.root"), "docs/options.md");
    String text = Files.readString(page);
    String expected = text.substring(0, text.indexOf("-->\n") + 4) + tables;
    if (Boolean.getBoolean("docs.update")) {
      Files.writeString(page, expected);
    }
    assertThat(Files.readString(page))
        .as("run this test with -Ddocs.update=true")
        .isEqualTo(expected);
  }

  private static String row(ConfigOption<?> option) {
    Configuration text = new Configuration();
    copyDefault(option, text);
    String value = text.toMap().getOrDefault(option.key(), "");
    // The case of a text matters, as in the name of a file. Units and choices ignore it.
    String shown = option.defaultValue() instanceof String ? value : value.toLowerCase(Locale.ROOT);
    String byDefault = option.hasDefaultValue() ? "`" + shown + "`" : "";
    String meaning = new HtmlFormatter().format(option.description());
    return "| `" + option.key() + "` | " + byDefault + " | " + meaning + " |\n";
  }

  private static <T> void copyDefault(ConfigOption<T> option, Configuration target) {
    if (option.hasDefaultValue()) {
      target.set(option, option.defaultValue());
    }
  }
}
