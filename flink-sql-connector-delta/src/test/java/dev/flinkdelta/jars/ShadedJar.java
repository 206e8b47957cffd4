package dev.flinkdelta.jars;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** The jars that this module builds. */
enum ShadedJar {
  THIN(".jar"),
  BUNDLE("-bundle.jar"),
  CATALOGS("-catalogs.jar"),
  ICEBERG("-iceberg.jar");

  private final String suffix;

  ShadedJar(String suffix) {
    this.suffix = suffix;
  }

  static List<String> entries(Path jar) throws IOException {
    try (ZipFile zip = new ZipFile(jar.toFile())) {
      return zip.stream().filter(entry -> !entry.isDirectory()).map(ZipEntry::getName).toList();
    }
  }

  Path path() {
    return Path.of(System.getProperty("jar.stem") + suffix);
  }

  List<String> classes() throws IOException {
    return entries(path()).stream().filter(name -> name.endsWith(".class")).toList();
  }

  byte[] bytes(String name) throws IOException {
    try (ZipFile zip = new ZipFile(path().toFile())) {
      return zip.getInputStream(zip.getEntry(name)).readAllBytes();
    }
  }

  String text(String name) throws IOException {
    return new String(bytes(name), StandardCharsets.UTF_8);
  }
}
