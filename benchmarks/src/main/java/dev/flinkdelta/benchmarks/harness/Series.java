package dev.flinkdelta.benchmarks.harness;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The runs of one contender in one workload. */
public final class Series {
  private final String contender;
  private final Map<String, List<Double>> samples = new LinkedHashMap<>();
  private @Nullable String failure;

  public Series(String contender) {
    this.contender = contender;
  }

  public static double median(Collection<? extends Number> values) {
    double[] sorted = values.stream().mapToDouble(Number::doubleValue).sorted().toArray();
    return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
  }

  public String contender() {
    return contender;
  }

  public void add(Map<String, Double> figures) {
    figures.forEach(
        (name, value) -> samples.computeIfAbsent(name, key -> new ArrayList<>()).add(value));
  }

  public void fail(String reason) {
    failure = reason;
  }

  public boolean failed() {
    return failure != null;
  }

  void writeTo(ObjectNode json) {
    if (failure != null) {
      json.put("failure", failure);
      return;
    }
    ObjectNode figures = json.putObject("figures");
    samples.forEach(
        (name, values) -> {
          ObjectNode figure = figures.putObject(name).put("median", median(values));
          values.forEach(figure.putArray("runs")::add);
        });
  }
}
