package dev.flinkdelta.jars;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ContentsTest {
  private static final String SERVICES = "META-INF/services/";

  @Test
  void theThinJarSharesOnlyZstandardWithOtherJars() throws IOException {
    assertThat(foreignPackages(ShadedJar.THIN)).containsExactly("com/github/luben");
  }

  @Test
  void theBundleSharesOnlyZstandardAndHadoopWithOtherJars() throws IOException {
    assertThat(foreignPackages(ShadedJar.BUNDLE))
        .containsExactly("com/github/luben", "org/apache/hadoop");
  }

  @Test
  void theCatalogsAreOnlyInTheirOwnJarWhichSharesNothing() throws IOException {
    assertThat(foreignPackages(ShadedJar.CATALOGS)).isEmpty();
    for (ShadedJar jar : List.of(ShadedJar.THIN, ShadedJar.BUNDLE)) {
      assertThat(jar.classes())
          .noneMatch(name -> name.matches("dev/.*/(catalogs|unitycatalog|hive|glue)/.*"));
    }
  }

  @Test
  void icebergIsOnlyInItsOwnJarWhichSharesNothing() throws IOException {
    assertThat(foreignPackages(ShadedJar.ICEBERG)).isEmpty();
    assertThat(ShadedJar.entries(ShadedJar.ICEBERG.path()))
        .doesNotContain("iceberg-build.properties");
    for (ShadedJar jar : List.of(ShadedJar.THIN, ShadedJar.BUNDLE)) {
      assertThat(jar.classes())
          .noneMatch(name -> name.matches("dev/flinkdelta/(shaded/org/apache/)?iceberg/.*"));
    }
  }

  @Test
  void thePartOfHiveThatIsKeptNeedsNoOtherPart() throws IOException {
    Pattern hiveClass = Pattern.compile("(dev/flinkdelta/shaded/)?org/apache/hadoop/hive/[\\w/]+");
    Set<String> named = new TreeSet<>();
    List<String> classes = ShadedJar.CATALOGS.classes();
    try (ZipFile jar = new ZipFile(ShadedJar.CATALOGS.path().toFile())) {
      for (String name : classes) {
        byte[] bytes = jar.getInputStream(jar.getEntry(name)).readAllBytes();
        hiveClass
            .matcher(new String(bytes, StandardCharsets.UTF_8))
            .results()
            .forEach(found -> named.add(found.group() + ".class"));
      }
    }
    assertThat(named).isNotEmpty().isSubsetOf(Set.copyOf(classes));
  }

  @Test
  void aClassThatTheCatalogsShareWithTheBundleIsTheSameInBoth() throws IOException {
    try (ZipFile bundle = new ZipFile(ShadedJar.BUNDLE.path().toFile());
        ZipFile catalogs = new ZipFile(ShadedJar.CATALOGS.path().toFile())) {
      assertThat(ShadedJar.CATALOGS.classes())
          .filteredOn(name -> bundle.getEntry(name) != null)
          .isNotEmpty()
          .allMatch(name -> bundle.getEntry(name).getCrc() == catalogs.getEntry(name).getCrc());
    }
  }

  @Test
  void theProvidersOfVendedCredentialsAreInTheBundleUnderTheNamesThatTheCatalogsUse()
      throws IOException {
    String options =
        ShadedJar.CATALOGS.text("dev/flinkdelta/catalogs/internal/unity/StoreOptions.class");
    assertThat(Pattern.compile("[a-z][a-z0-9.]+\\w+CredentialsProvider").matcher(options).results())
        .map(found -> found.group().replace('.', '/') + ".class")
        .hasSize(2)
        .isSubsetOf(ShadedJar.BUNDLE.classes());
  }

  @ParameterizedTest
  @EnumSource(names = {"THIN", "BUNDLE"})
  void theSharingClientIsInsideAndTheServerIsNot(ShadedJar jar) throws IOException {
    assertThat(jar.classes())
        .filteredOn(name -> name.matches(".*/(flinkdelta/sharing|eclipse/jetty|yaml)/.*"))
        .filteredOn(name -> !name.startsWith("org/apache/hadoop/"))
        .isNotEmpty()
        .allMatch(name -> name.startsWith("dev/flinkdelta/sharing/internal/client/"));
    assertThat(jar.text(SERVICES + "org.apache.flink.table.factories.Factory"))
        .contains("DeltaTableFactory", "SharedTableFactory", "SharingCatalogFactory");
  }

  private static Set<String> foreignPackages(ShadedJar jar) throws IOException {
    return jar.classes().stream()
        .filter(name -> !name.startsWith("dev/flinkdelta/"))
        .map(name -> name.replaceFirst("^((?:[^/]+/){2}[^/]+)/.*", "$1"))
        .collect(Collectors.toCollection(TreeSet::new));
  }

  @ParameterizedTest
  @EnumSource
  void everyServiceNamesAClassOfTheJarAndNoneReplacesTheJdks(ShadedJar jar) throws IOException {
    List<String> services =
        ShadedJar.entries(jar.path()).stream().filter(name -> name.startsWith(SERVICES)).toList();
    assertThat(services)
        .contains(
            SERVICES
                + switch (jar) {
                  case CATALOGS -> "dev.flinkdelta.core.internal.metastore.MetastoreProvider";
                  case ICEBERG -> "dev.flinkdelta.core.internal.log.PostCommitHook";
                  case THIN, BUNDLE -> "org.apache.flink.table.factories.Factory";
                })
        .allMatch(
            name -> name.matches(SERVICES + "(dev.flinkdelta|org.apache.(flink|hadoop))\\..*"));
    Set<String> classes = Set.copyOf(jar.classes());
    for (String service : services) {
      assertThat(jar.text(service).lines().map(line -> line.replaceFirst("#.*", "").strip()))
          .as(service)
          .allMatch(name -> name.isEmpty() || classes.contains(name.replace('.', '/') + ".class"));
    }
  }

  @ParameterizedTest
  @EnumSource
  void theNoticesListExactlyTheLibrariesInside(ShadedJar jar) throws IOException {
    Set<String> inside =
        jar.classes().stream()
            .map(name -> name.replaceFirst("^dev/flinkdelta/shaded/", ""))
            .collect(Collectors.toSet());
    Set<String> libraries = new TreeSet<>();
    String classPath = Files.readString(jar.path().resolveSibling("libraries.txt"));
    for (String library : classPath.strip().split(File.pathSeparator)) {
      if (ShadedJar.entries(Path.of(library)).stream().anyMatch(inside::contains)) {
        // A repository keeps a jar in ARTIFACT/VERSION/.
        libraries.add(Path.of(library).getParent().getParent().getFileName().toString());
      }
    }
    assertThat(
            jar.text("META-INF/THIRD-PARTY")
                .lines()
                .filter(line -> line.startsWith("- "))
                .map(line -> line.replaceFirst("^- [^:]+:", "")))
        .containsExactlyInAnyOrderElementsOf(libraries);
    assertThat(jar.text("META-INF/LICENSE")).contains("Apache License");
    assertThat(jar.text("META-INF/NOTICE")).contains(jar == ShadedJar.ICEBERG ? "Avro" : "Jackson");
  }
}
