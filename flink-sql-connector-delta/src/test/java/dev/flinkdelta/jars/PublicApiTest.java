package dev.flinkdelta.jars;

import static org.assertj.core.api.Assertions.assertThat;

import japicmp.cmp.JApiCmpArchive;
import japicmp.cmp.JarArchiveComparator;
import japicmp.cmp.JarArchiveComparatorOptions;
import japicmp.config.Options;
import japicmp.model.JApiClass;
import japicmp.model.JApiConstructor;
import japicmp.output.stdout.StdoutOutputGenerator;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import javassist.Modifier;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Code that was written against the last release still compiles and links. The baseline holds that
 * release's public classes; {@code -Drecord=true} replaces it with this build's.
 */
class PublicApiTest {
  private static final Path BASELINE = Path.of("src/test/api-baseline.jar");
  private static final String PUBLIC_PACKAGE = "dev/flinkdelta/([a-z]+|sink/partition)/[^/]+";

  @TempDir Path scratch;

  @BeforeAll
  static void recordThisRelease() throws IOException {
    if (Boolean.getBoolean("record")) {
      publicClasses(BASELINE, name -> true);
    }
  }

  @Test
  void nothingPublicIsBroken() throws IOException {
    assertThat(breaches(publicClasses(scratch.resolve("now.jar"), name -> true))).isEmpty();
  }

  @Test
  void aRemovedClassIsNoticed() throws IOException {
    Path without =
        publicClasses(scratch.resolve("less.jar"), name -> !name.endsWith("/DeltaSql.class"));
    assertThat(breaches(without)).contains("REMOVED CLASS", "DeltaSql");
  }

  private static Path publicClasses(Path jar, Predicate<String> wanted) throws IOException {
    try (ZipOutputStream out = new ZipOutputStream(Files.newOutputStream(jar))) {
      for (String name : ShadedJar.THIN.classes()) {
        if (name.matches(PUBLIC_PACKAGE) && wanted.test(name)) {
          out.putNextEntry(new ZipEntry(name));
          out.write(ShadedJar.THIN.bytes(name));
        }
      }
    }
    return jar;
  }

  private static boolean wasHidden(JApiConstructor constructor) {
    return constructor
        .getOldConstructor()
        .filter(old -> Modifier.isPackage(old.getModifiers()))
        .isPresent();
  }

  private static String breaches(Path now) {
    JarArchiveComparatorOptions comparison = new JarArchiveComparatorOptions();
    comparison.getClassPathEntries().add(ShadedJar.THIN.path().toString());
    // Flink CDC is on the class path only where it is used.
    comparison
        .getIgnoreMissingClasses()
        .setIgnoreMissingClassRegularExpression(
            List.of(Pattern.compile("org\\.apache\\.flink\\.cdc\\..*")));
    List<JApiClass> classes =
        new ArrayList<>(
            new JarArchiveComparator(comparison)
                .compare(
                    new JApiCmpArchive(BASELINE.toFile(), "baseline"),
                    new JApiCmpArchive(now.toFile(), "now")));
    // A constructor that only its own package sees is no part of the promise.
    classes.forEach(type -> type.getConstructors().removeIf(PublicApiTest::wasHidden));
    classes.removeIf(type -> type.isBinaryCompatible() && type.isSourceCompatible());
    Options report = Options.newDefault();
    report.setOutputOnlyModifications(true);
    return classes.isEmpty() ? "" : new StdoutOutputGenerator(report, classes).generate();
  }
}
