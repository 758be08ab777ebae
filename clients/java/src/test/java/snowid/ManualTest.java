package snowid;

import static java.util.stream.Collectors.joining;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ManualTest {
  private static final Path ROOT = Path.of("../..");
  private static final String MYBATIS_PLUS = "examples/mybatis-plus-service";
  private static final String SHARDINGSPHERE = "examples/shardingsphere-orders";
  private static final Pattern BLOCK = Pattern.compile("```[a-z ]+\n(.*?)```", Pattern.DOTALL);

  @ParameterizedTest
  @ValueSource(strings = {"java.md", "hibernate.md", "mybatis-plus.md", "shardingsphere.md"})
  void eachBlockIsQuotedFromCodeThatTheTestsRun(String page) throws IOException {
    String tested = unindented(read("clients/java/src/test", MYBATIS_PLUS, SHARDINGSPHERE));
    String text = Files.readString(ROOT.resolve("docs").resolve(page));
    List<String> blocks = BLOCK.matcher(text).results().map(block -> block.group(1)).toList();
    assertFalse(blocks.isEmpty());
    for (String block : blocks) {
      assertTrue(tested.contains(unindented(block)), block);
    }
  }

  /** Else the examples could run with an older jar that the local repository still has. */
  @Test
  void jarAndExamplesHaveTheExtensionsVersion() throws IOException {
    String control = Files.readString(ROOT.resolve("snowid.control"));
    String version = control.replaceAll("(?s).*default_version = '(.*?)'.*", "$1");
    String coordinates = "<artifactId>snowid</artifactId>\n<version>" + version + "</version>";
    for (String project : List.of("clients/java", MYBATIS_PLUS, SHARDINGSPHERE)) {
      String pom = Files.readString(ROOT.resolve(project).resolve("pom.xml"));
      assertTrue(unindented(pom).contains(coordinates), project);
    }
  }

  private static String read(String... folders) throws IOException {
    StringBuilder all = new StringBuilder();
    for (String folder : folders) {
      try (Stream<Path> paths = Files.walk(ROOT.resolve(folder))) {
        for (Path file : paths.filter(Files::isRegularFile).toList()) {
          // An editor may have compiled an example in place.
          all.append(file.toString().endsWith(".class") ? "" : Files.readString(file));
        }
      }
    }
    return all.toString();
  }

  private static String unindented(String code) {
    return code.lines().map(String::strip).collect(joining("\n", "\n", "\n"));
  }
}
