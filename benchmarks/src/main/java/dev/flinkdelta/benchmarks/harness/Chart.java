package dev.flinkdelta.benchmarks.harness;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Map;

/** Draws each workload's headline figure as bars, in SVG. */
public final class Chart {
  private static final int COLUMNS = 2;
  private static final int PANEL_WIDTH = 430;
  private static final int LABEL_WIDTH = 85;
  private static final int BAR_WIDTH = 250;
  private static final int LINE = 19;

  private Chart() {}

  public static String draw(Report report) {
    StringBuilder panels = new StringBuilder();
    int drawn = 0;
    int top = 0;
    int bottom = 0;
    for (Map.Entry<String, JsonNode> workload : report.workloads().properties()) {
      JsonNode contenders = workload.getValue().get("contenders");
      List<String> figures = Report.figureNames(contenders);
      if (contenders.size() > 1 && !figures.isEmpty()) {
        top = drawn % COLUMNS == 0 ? bottom : top;
        panels.append(
            "<g transform=\"translate(%d %d)\">%n%s</g>%n"
                .formatted(
                    10 + drawn++ % COLUMNS * PANEL_WIDTH,
                    top + 10,
                    panel(workload.getKey(), figures.get(0), contenders)));
        bottom = Math.max(bottom, top + (contenders.size() + 2) * LINE);
      }
    }
    return """
        <svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="12" fill="#24292f">
        <rect width="100%%" height="100%%" fill="#ffffff"/>
        %s</svg>
        """
        .formatted(COLUMNS * PANEL_WIDTH + 10, bottom + 10, panels);
  }

  private static String panel(String title, String figure, JsonNode contenders) {
    StringBuilder svg = new StringBuilder();
    svg.append(
        "<text y=\"12\"><tspan font-weight=\"bold\">%s</tspan>: %s, %s is better</text>%n"
            .formatted(title, figure, Report.moreIsBetter(figure) ? "more" : "less"));
    double longest = contenders.valueStream().mapToDouble(c -> median(c, figure)).max().orElse(1);
    int y = LINE;
    for (Map.Entry<String, JsonNode> contender : contenders.properties()) {
      double value = median(contender.getValue(), figure);
      long width = Math.round(BAR_WIDTH * value / longest);
      String name = contender.getKey();
      String color =
          name.startsWith(Workload.US)
              ? "#0969da"
              : name.equals(Workload.CEILING) ? "#e1e4e8" : "#8c959f";
      svg.append("<text y=\"%d\">%s</text>".formatted(y + 12, name))
          .append(
              "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"15\" fill=\"%s\"/>"
                  .formatted(LABEL_WIDTH, y, width, color))
          .append(
              "<text x=\"%d\" y=\"%d\">%s</text>%n"
                  .formatted(
                      LABEL_WIDTH + width + 5,
                      y + 12,
                      contender.getValue().has("failure") ? "failed" : Report.format(value)));
      y += LINE;
    }
    return svg.toString();
  }

  private static double median(JsonNode contender, String figure) {
    return contender.path("figures").path(figure).path("median").asDouble();
  }
}
