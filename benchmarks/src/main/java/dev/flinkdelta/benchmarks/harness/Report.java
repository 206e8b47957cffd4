package dev.flinkdelta.benchmarks.harness;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** The latest results of each workload, as JSON and as Markdown. */
public final class Report {
  private static final ObjectMapper JSON = new ObjectMapper();

  private final Path file;
  private final ObjectNode workloads;

  private Report(Path file, ObjectNode workloads) {
    this.file = file;
    this.workloads = workloads;
  }

  /** Starts from the results in a file, if it exists. */
  public static Report load(Path file) throws IOException {
    return new Report(
        file,
        Files.exists(file) ? (ObjectNode) JSON.readTree(file.toFile()) : JSON.createObjectNode());
  }

  public void save() throws IOException {
    JSON.writerWithDefaultPrettyPrinter().writeValue(file.toFile(), workloads);
  }

  JsonNode workloads() {
    return workloads;
  }

  /** Replaces a workload's results, and returns them as a table. */
  public String add(Workload workload, double scale, List<Series> results) {
    ObjectNode json =
        workloads
            .putObject(workload.name())
            .put("description", workload.description())
            .put("scale", scale)
            .put("heapMegabytes", workload.heapMegabytes())
            .put("cores", Runtime.getRuntime().availableProcessors())
            .put("java", Runtime.version().toString());
    ObjectNode contenders = json.putObject("contenders");
    results.forEach(series -> series.writeTo(contenders.putObject(series.contender())));
    return "%n%s at scale %s. %s%n%n%s%s"
        .formatted(
            workload.name(), scale, workload.description(), table(contenders), lead(contenders));
  }

  /** Returns the names of the figures, the headline first. */
  static List<String> figureNames(JsonNode contenders) {
    Set<String> names = new LinkedHashSet<>();
    contenders.forEach(c -> c.path("figures").fieldNames().forEachRemaining(names::add));
    return List.copyOf(names);
  }

  static boolean moreIsBetter(String figure) {
    return figure.endsWith("/s") || figure.endsWith("/CPU s");
  }

  static String format(double value) {
    return String.format(
        Locale.ROOT, value >= 100 ? "%,.0f" : value >= 10 ? "%.1f" : "%.2f", value);
  }

  private static String table(JsonNode contenders) {
    List<String> names = figureNames(contenders);
    List<List<String>> rows = new ArrayList<>();
    rows.add(new ArrayList<>(List.of("")));
    rows.get(0).addAll(names);
    StringBuilder failures = new StringBuilder();
    for (Map.Entry<String, JsonNode> contender : contenders.properties()) {
      JsonNode result = contender.getValue();
      if (result.has("failure")) {
        failures.append(
            "%n%s failed: %s".formatted(contender.getKey(), result.get("failure").asText()));
        continue;
      }
      List<String> row = new ArrayList<>(List.of(contender.getKey()));
      names.forEach(name -> row.add(cell(result.path("figures").path(name), row.size() == 1)));
      rows.add(row);
    }
    return align(rows) + failures;
  }

  private static String cell(JsonNode figure, boolean withSpread) {
    if (figure.isMissingNode()) {
      return "";
    }
    String median = format(figure.get("median").asDouble());
    DoubleSummaryStatistics runs =
        figure.get("runs").valueStream().mapToDouble(JsonNode::asDouble).summaryStatistics();
    return withSpread && runs.getCount() > 1
        ? "%s (%s to %s)".formatted(median, format(runs.getMin()), format(runs.getMax()))
        : median;
  }

  private static String align(List<List<String>> rows) {
    int[] widths = new int[rows.get(0).size()];
    for (List<String> row : rows) {
      for (int i = 0; i < widths.length; i++) {
        widths[i] = Math.max(widths[i], row.get(i).length());
      }
    }
    StringBuilder text = new StringBuilder();
    for (int r = 0; r < rows.size(); r++) {
      for (int i = 0; i < widths.length; i++) {
        String cell = rows.get(r).get(i);
        text.append("| ").append(" ".repeat(widths[i] - cell.length())).append(cell).append(' ');
      }
      text.append("|\n");
      if (r == 0) {
        for (int width : widths) {
          text.append('|').append("-".repeat(width + 1)).append(':');
        }
        text.append("|\n");
      }
    }
    return text.toString();
  }

  /** Compares our headline figure with the best peer's. */
  private static String lead(JsonNode contenders) {
    JsonNode ours = contenders.path(Workload.US).path("figures");
    if (ours.isEmpty()) {
      return "";
    }
    String name = ours.fieldNames().next();
    String verdict = "";
    double least = Double.POSITIVE_INFINITY;
    for (Map.Entry<String, JsonNode> peer : contenders.properties()) {
      JsonNode theirs = peer.getValue().path("figures").path(name).path("median");
      if (theirs.isNumber()
          && !peer.getKey().startsWith(Workload.US)
          && !peer.getKey().equals(Workload.CEILING)) {
        double ratio = ours.get(name).get("median").asDouble() / theirs.asDouble();
        double speed = moreIsBetter(name) ? ratio : 1 / ratio;
        if (speed < least) {
          least = speed;
          verdict =
              "%n%s times as fast as the fastest peer, %s.".formatted(format(speed), peer.getKey());
        }
      }
    }
    return verdict;
  }
}
