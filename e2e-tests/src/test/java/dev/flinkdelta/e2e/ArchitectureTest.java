package dev.flinkdelta.e2e;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.Dependency;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.library.dependencies.SlicesRuleDefinition;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.annotation.Experimental;
import org.apache.flink.annotation.Public;
import org.apache.flink.annotation.PublicEvolving;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final String ROOT = "dev.flinkdelta.";
  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .withImportOption(location -> !location.contains("-tests.jar"))
          .importPackages(
              Stream.of(
                      "core",
                      "catalogs",
                      "iceberg",
                      "format",
                      "rows",
                      "sink",
                      "source",
                      "table",
                      "cdc",
                      "sharing",
                      "cli")
                  .map(module -> ROOT + module)
                  .toList());

  /** The classes that Flink marks as internal and that we use all the same. */
  private static final List<String> FLINK_INTERNALS =
      List.of(
          """
      BinaryRowData BinarySection BinarySegmentUtils BinaryStringData BinaryVariant
      BinaryVariantInternalBuilder MemorySegment MemorySegmentFactory

      BytePrimitiveArraySerializer InternalTypeInfo LogicalTypeChecks LogicalTypeDataTypeConverter
      LongSerializer RowDataSerializer StringSerializer UnknownSerializer

      InternalTimeServiceManager InternalTimer InternalTimerService PartitionTransformation
      SourceTransformation StreamPartitioner StreamRecord StreamingRuntimeContext SubtaskStateMapper
      ThreadSafeSimpleCounter Transformation Triggerable WatermarkStatus WithBoundedness

      AbstractCatalog BuiltInFunctionDefinition CatalogDatabaseImpl CatalogPartitionImpl ContextResolvedTable
      QueryOperationCatalogView SourceQueryOperation

      GlobalAggregateManager ListSerializer OneInputTransformation SimpleOperatorFactory StreamTask
      CoordinatedOperatorFactory OperatorCoordinator SerializedValue
      DataStructureConverter DataStructureConverters DataTypeQueryable LogicalTypeCasts
      ExceptionUtils FlinkUserCodeClassLoader GlobalConfiguration InstantiationUtil Preconditions
      """
              .split("\\s+"));

  @Test
  void aModuleUsesOnlyThoseBelowIt() {
    layeredArchitecture()
        .consideringOnlyDependenciesInLayers()
        .layer("cli")
        .definedBy(ROOT + "cli..")
        .layer("sharing")
        .definedBy(ROOT + "sharing..")
        .layer("table")
        .definedBy(ROOT + "table..")
        .layer("cdc")
        .definedBy(ROOT + "cdc..")
        .layer("sink")
        .definedBy(ROOT + "sink..")
        .layer("source")
        .definedBy(ROOT + "source..")
        .layer("rows")
        .definedBy(ROOT + "rows..")
        .layer("format")
        .definedBy(ROOT + "format..")
        .layer("core")
        .definedBy(ROOT + "core..")
        .layer("catalogs")
        .definedBy(ROOT + "catalogs..")
        .layer("iceberg")
        .definedBy(ROOT + "iceberg..")
        .whereLayer("iceberg")
        .mayOnlyAccessLayers("core")
        .whereLayer("iceberg")
        .mayNotBeAccessedByAnyLayer()
        .whereLayer("catalogs")
        .mayOnlyAccessLayers("core")
        .whereLayer("catalogs")
        .mayNotBeAccessedByAnyLayer()
        .whereLayer("cli")
        .mayNotBeAccessedByAnyLayer()
        .whereLayer("sharing")
        .mayOnlyBeAccessedByLayers("cli")
        .whereLayer("cdc")
        .mayOnlyAccessLayers("sink", "rows", "format", "core")
        .whereLayer("cdc")
        .mayNotBeAccessedByAnyLayer()
        .whereLayer("sink")
        .mayOnlyAccessLayers("rows", "format", "core")
        .whereLayer("source")
        .mayOnlyAccessLayers("rows", "format", "core")
        .whereLayer("rows")
        .mayOnlyAccessLayers("format", "core")
        .whereLayer("format")
        .mayOnlyAccessLayers("core")
        .whereLayer("core")
        .mayNotAccessAnyLayer()
        .check(PRODUCT);
  }

  @Test
  void theCoreAndTheCatalogsKnowNoFlink() {
    noClasses()
        .that()
        .resideInAnyPackage(ROOT + "core..", ROOT + "catalogs..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("org.apache.flink..")
        .check(PRODUCT);
  }

  /** The connector's jars have the client, but neither the server nor its libraries. */
  @Test
  void onlyTheCommandUsesTheSharingServer() {
    noClasses()
        .that()
        .resideOutsideOfPackages(ROOT + "sharing.internal.server..", ROOT + "cli..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(ROOT + "sharing.internal.server..", "org.eclipse.jetty..", "org.yaml..")
        .check(PRODUCT);
  }

  @Test
  void nothingUsesTheJudgesOrFlinksPlanner() {
    noClasses()
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "io.delta..",
            "org.apache.spark..",
            "org.apache.flink.table.planner..",
            "org.apache.calcite..")
        .check(PRODUCT);
  }

  @Test
  void noPackagesFormACycle() {
    SlicesRuleDefinition.slices().matching(ROOT + "(**)").should().beFreeOfCycles().check(PRODUCT);
  }

  @Test
  void noPublicSignatureNamesAnInternalClass() {
    assertThat(
            PRODUCT.stream()
                .filter(
                    type -> !isInternal(type) && type.getModifiers().contains(JavaModifier.PUBLIC))
                .flatMap(type -> type.getCodeUnits().stream())
                .filter(
                    method ->
                        method.getModifiers().contains(JavaModifier.PUBLIC)
                            && !method.getModifiers().contains(JavaModifier.BRIDGE))
                .filter(
                    method ->
                        method.getAllInvolvedRawTypes().stream()
                            .anyMatch(ArchitectureTest::isInternal)))
        .isEmpty();
  }

  /**
   * Public classes keep working in every later release, so none is marked as evolving. The core has
   * no Flink, and makes that promise in its package-info.
   */
  @Test
  void everyPublicClassIsMarkedAsStable() {
    classes()
        .that()
        .arePublic()
        .and()
        .resideOutsideOfPackages("..internal..", ROOT + "core")
        .should()
        .beAnnotatedWith(Public.class)
        .andShould()
        .notBeAnnotatedWith(PublicEvolving.class)
        .andShould()
        .notBeAnnotatedWith(Experimental.class)
        .check(PRODUCT);
  }

  @Test
  void everyPackageSaysWhatBelongsInIt() {
    assertThat(PRODUCT.stream().map(JavaClass::getPackageName).distinct())
        .isNotEmpty()
        .allSatisfy(name -> assertThat(packageInfo(name)).content().startsWith("/**"));
  }

  /** The command is exempt, because it embeds the Flink that it was built with. */
  @Test
  void flinksInternalsAreUsedOnlyFromTheList() {
    assertThat(
            PRODUCT.stream()
                .filter(type -> !type.getPackageName().startsWith(ROOT + "cli"))
                .flatMap(type -> type.getDirectDependenciesFromSelf().stream())
                .map(Dependency::getTargetClass)
                .filter(
                    used ->
                        used.getPackageName().startsWith("org.apache.flink")
                            && used.isAnnotatedWith("org.apache.flink.annotation.Internal"))
                .map(JavaClass::getSimpleName)
                .distinct()
                .sorted())
        .isSubsetOf(FLINK_INTERNALS);
  }

  /** Returns the source, because javac makes no class of a package-info without annotations. */
  private static Path packageInfo(String packageName) {
    String module = packageName.substring(ROOT.length()).replaceFirst("\\..*", "");
    return Path.of(
        System.getProperty("project.root"),
        "flink-delta-" + module,
        "src/main/java",
        packageName.replace('.', '/'),
        "package-info.java");
  }

  private static boolean isInternal(JavaClass type) {
    return type.getPackageName().startsWith(ROOT) && type.getPackageName().contains(".internal");
  }
}
