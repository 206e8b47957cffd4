package dev.flinkdelta.sink.internal.upsert;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;

/** Lists the reasons of rejected changes, or fails the test on the first. */
record KeptRejections(boolean areKept, List<String> reasons) implements Rejections {
  KeptRejections(boolean areKept) {
    this(areKept, new ArrayList<>());
  }

  @Override
  public void reject(String reason, String change) {
    assertThat(areKept).as("%s: %s", change, reason).isTrue();
    reasons.add(reason);
  }
}
