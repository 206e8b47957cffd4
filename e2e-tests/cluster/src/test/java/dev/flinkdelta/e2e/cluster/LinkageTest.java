package dev.flinkdelta.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.e2e.cluster.harness.Checkout;
import dev.flinkdelta.e2e.cluster.harness.Flink;
import dev.flinkdelta.e2e.cluster.harness.Linker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/**
 * The connector is compiled against one Flink, and a JVM finds a missing method only when it is
 * called. So this checks every use of Flink on each release, also those that no smoke test reaches.
 */
class LinkageTest {
  @ParameterizedTest
  @FieldSource("dev.flinkdelta.e2e.cluster.harness.Flink#RELEASES")
  void flinkHasAllThatWeUseAndWeHaveAllThatItCalls(String release) throws IOException {
    List<String> ours;
    try (JarFile jar = new JarFile(Checkout.THIN.toFile())) {
      ours =
          jar.stream()
              .map(JarEntry::getName)
              .filter(name -> name.matches("dev/flinkdelta/(?!shaded/).*\\.class"))
              .map(name -> name.replace(".class", ""))
              .toList();
    }
    assertThat(ours).hasSizeGreaterThan(500);

    // Not Flink CDC's copies of Flink's classes, which would hide what a release lacks.
    Stream<Path> others =
        Stream.concat(
            Stream.of(Checkout.THIN),
            Flink.cdcJars().stream().filter(jar -> !jar.toString().contains("flink2-compat")));
    try (Stream<Path> flink = Files.list(Flink.jars(release));
        Linker linker = new Linker(Stream.concat(flink, others).toList())) {
      List<String> faults = ours.stream().flatMap(name -> linker.faults(name).stream()).toList();
      if (release.compareTo("2.1") < 0) {
        // Such a column is refused before any of this code runs, as SmokeTest shows.
        assertThat(faults).isNotEmpty();
        faults =
            faults.stream().filter(fault -> !fault.matches("(?i).* uses .*variant.*")).toList();
      }
      if (release.compareTo("2.0") < 0) {
        // These run only for Flink 2's custom shuffle; see LookupProviders.canShuffle.
        String shuffle = ".*/(ShufflingSource\\S* uses .*Shuffle|KeyShare uses .*getTaskInfo).*";
        assertThat(faults).anyMatch(fault -> fault.matches(shuffle));
        faults = faults.stream().filter(fault -> !fault.matches(shuffle)).toList();
      }
      // Flink 1.20 declares this older createWriter too, but calls only the one that we have.
      assertThat(faults)
          .allMatch(fault -> fault.matches(".* lacks createWriter.*Sink\\$InitContext.*"));
    }
  }
}
