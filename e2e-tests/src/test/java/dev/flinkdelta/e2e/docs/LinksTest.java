package dev.flinkdelta.e2e.docs;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** Follows the relative links in the repository's Markdown, and the pages that its code names. */
class LinksTest {
  private static final Path ROOT = Path.of(System.getProperty("project.root")).normalize();
  private static final Pattern FENCED_CODE = Pattern.compile("(?ms)^ *(```|~~~).*?^ *\\1");
  private static final Pattern RELATIVE_LINK = Pattern.compile("]\\(([^):\\s]+)\\)");
  private static final Pattern HEADING = Pattern.compile("(?m)^#+ (.+)");
  private static final Pattern PAGE_IN_CODE = Pattern.compile("\\b(docs/[\\w/-]+\\.md)");

  @Test
  void everyRelativeLinkAndAnchorResolves() throws IOException {
    List<Path> pages = filesEndingIn(".md");
    List<String> broken = new ArrayList<>();
    for (Path page : pages) {
      for (String link : matches(RELATIVE_LINK, prose(page))) {
        String[] parts = link.split("#", 2);
        Path target = parts[0].isEmpty() ? page : page.resolveSibling(parts[0]);
        if (!Files.exists(target) || (parts.length == 2 && !anchors(target).contains(parts[1]))) {
          broken.add(ROOT.relativize(page) + " links to " + link);
        }
      }
    }
    assertThat(pages).contains(ROOT.resolve("README.md"));
    assertThat(broken).isEmpty();
  }

  @Test
  void everyPageThatCodeNamesExists() throws IOException {
    List<String> named = new ArrayList<>();
    for (Path source : filesEndingIn(".java", ".py")) {
      named.addAll(matches(PAGE_IN_CODE, Files.readString(source)));
    }
    assertThat(named).isNotEmpty().allSatisfy(page -> assertThat(ROOT.resolve(page)).exists());
  }

  /** As on GitHub: a heading in lower case, without punctuation, and with hyphens for spaces. */
  private static List<String> anchors(Path page) throws IOException {
    return matches(HEADING, prose(page)).stream()
        .map(text -> text.toLowerCase(Locale.ROOT).replaceAll("[^\\w -]", "").replace(' ', '-'))
        .toList();
  }

  private static String prose(Path page) throws IOException {
    return FENCED_CODE.matcher(Files.readString(page)).replaceAll("");
  }

  private static List<String> matches(Pattern pattern, String text) {
    return pattern.matcher(text).results().map(match -> match.group(1)).toList();
  }

  /** Stays out of build output, which other tests change meanwhile, and out of hidden folders. */
  private static List<Path> filesEndingIn(String... endings) throws IOException {
    List<Path> files = new ArrayList<>();
    Files.walkFileTree(
        ROOT,
        new SimpleFileVisitor<>() {
          @Override
          public FileVisitResult preVisitDirectory(Path folder, BasicFileAttributes attributes) {
            String name = folder.equals(ROOT) ? "" : String.valueOf(folder.getFileName());
            boolean skipped = name.equals("target") || name.startsWith(".");
            return skipped ? FileVisitResult.SKIP_SUBTREE : FileVisitResult.CONTINUE;
          }

          @Override
          public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
            if (List.of(endings).stream().anyMatch(file.toString()::endsWith)) {
              files.add(file);
            }
            return FileVisitResult.CONTINUE;
          }
        });
    return files;
  }
}
