package dev.flinkdelta.table.internal.option;

import static dev.flinkdelta.table.internal.option.ExpiryConsent.KEY;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;

class ExpiryConsentTest {
  private static final String PATTERN = "partition.time-extractor.timestamp-pattern";
  private static final String FORMAT = "partition.time-extractor.timestamp-formatter";
  private static final Map<String, String> PLAN =
      Map.of(KEY, "1 d", PATTERN, "$born", "sink.parallelism", "2");

  @Test
  void aCompiledPlanExpiresByTheTablesSettingsOfToday() {
    Map<String, String> table =
        Map.of(KEY, "90 d", "partition.timestamp-formatter", "yyyyMMdd", "sink.parallelism", "5");

    assertThat(ExpiryConsent.ofStatement(PLAN, table))
        .isEqualTo(Map.of(KEY, "90 d", FORMAT, "yyyyMMdd", "sink.parallelism", "2"));
  }

  @Test
  void aCompiledPlanExpiresNothingUnlessBothItAndTheTableSaySo() {
    assertThat(ExpiryConsent.ofStatement(PLAN, Map.of("connector", "delta")))
        .containsOnlyKeys(PATTERN, "sink.parallelism");
    assertThat(ExpiryConsent.ofStatement(Map.of(), Map.of(KEY, "90 d"))).isEmpty();
  }

  @Test
  void aDeclarationKeepsOnlyWhatThisReleaseStored() {
    Map<String, String> declared = Map.of(KEY, "1 d", "consumer-id", "billing", "owner", "me");
    assertThat(ExpiryConsent.load(declared)).containsOnlyKeys("owner");
    assertThat(ExpiryConsent.load(ExpiryConsent.store(declared))).isEqualTo(declared);
  }

  @Test
  void anyOtherStatementKeepsItsOwnSettings() {
    assertThat(ExpiryConsent.ofStatement(PLAN, Map.of())).isEqualTo(PLAN);
  }
}
