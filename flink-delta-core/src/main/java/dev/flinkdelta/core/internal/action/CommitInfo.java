package dev.flinkdelta.core.internal.action;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flinkdelta.core.internal.json.Json;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Who made a commit and why. Writers may put any JSON here, so every field is optional. */
public record CommitInfo(ObjectNode json) implements Action {
  /** Our commits count their lines here, so that one cut between two lines is noticed. */
  public static final String ACTION_COUNT_TAG = "flink.numActions";

  /** How the {@code engineInfo} of our commits begins. */
  public static final String OUR_ENGINE = "flink-delta/";

  public boolean isOurs() {
    String engine = text("engineInfo");
    return engine != null && engine.startsWith(OUR_ENGINE);
  }

  public @Nullable String operation() {
    return text("operation");
  }

  /** Returns the id that is unique to the commit, across all its attempts. */
  public @Nullable String txnId() {
    return text("txnId");
  }

  public @Nullable Long inCommitTimestamp() {
    return Json.number(json, "inCommitTimestamp");
  }

  public boolean isBlindAppend() {
    return json.path("isBlindAppend").asBoolean(false);
  }

  public Map<String, String> operationParameters() {
    return Json.map(json.path("operationParameters"));
  }

  public Map<String, String> operationMetrics() {
    return Json.map(json.path("operationMetrics"));
  }

  public Map<String, String> tags() {
    return Json.map(json.path("tags"));
  }

  public @Nullable String text(String field) {
    return Json.text(json, field);
  }
}
