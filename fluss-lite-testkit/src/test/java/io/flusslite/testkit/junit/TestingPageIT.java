package io.flusslite.testkit.junit;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Keeps docs/testing.md true. */
class TestingPageIT {
    private static final Pattern CLASS = Pattern.compile("(?m)^class (\\w+)");

    private final String page = Files.readString(Path.of("..", "docs", "testing.md"));

    TestingPageIT() throws IOException {}

    @Test
    void everyWholeTestPasses(@TempDir Path folder) throws Exception {
        List<String> names = new ArrayList<>();
        List<String> arguments = new ArrayList<>(List.of("-proc:none"));
        int tests = 0;
        for (String example : examples("java")) {
            Matcher declaration = CLASS.matcher(example);
            if (example.startsWith("import ") && declaration.find()) {
                names.add(declaration.group(1));
                arguments.add(
                        Files.writeString(folder.resolve(declaration.group(1) + ".java"), example)
                                .toString());
                tests += example.split("@Test\\b").length - 1;
            }
        }
        assertThat(
                        ToolProvider.getSystemJavaCompiler()
                                .run(null, null, null, arguments.toArray(String[]::new)))
                .isZero();

        try (URLClassLoader loader = new URLClassLoader(new URL[] {folder.toUri().toURL()})) {
            List<Class<?>> classes = new ArrayList<>();
            for (String name : names) {
                classes.add(loader.loadClass(name));
            }
            Suites.assertPassed(Suites.run(Map.of(), classes.toArray(Class<?>[]::new)), tests);
        }
    }

    @Test
    void everyOtherExampleIsFromCodeThatTheBuildRuns() throws IOException {
        StringBuilder code =
                new StringBuilder(
                        Files.readString(Path.of("..", "examples", "customer-totals", "pom.xml")));
        for (Path root :
                List.of(
                        Path.of("..", "examples", "customer-totals", "src"),
                        Path.of("src", "test"))) {
            try (Stream<Path> files = Files.walk(root)) {
                for (Path file : files.filter(path -> path.toString().endsWith(".java")).toList()) {
                    code.append(Files.readString(file));
                }
            }
        }
        String known = code.toString().replaceAll("\\s", "");

        assertThat(Stream.concat(examples("java").stream(), examples("xml").stream()))
                .filteredOn(example -> !example.startsWith("import "))
                .isNotEmpty()
                .allMatch(example -> known.contains(example.replaceAll("\\s", "")));
    }

    private List<String> examples(String language) {
        return Pattern.compile("(?s)```" + language + "\n(.*?)```")
                .matcher(page)
                .results()
                .map(match -> match.group(1))
                .toList();
    }
}
