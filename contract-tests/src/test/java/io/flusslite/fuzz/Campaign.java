package io.flusslite.fuzz;

import com.code_intelligence.jazzer.Jazzer;
import com.code_intelligence.jazzer.api.FuzzedDataProvider;
import io.flusslite.server.disk.Disk;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Runs Jazzer on one target. That takes a process of its own: the heap must be small, and libFuzzer
 * ends the process when it is done.
 */
final class Campaign {
    private static final int MAX_INPUT_BYTES = 16 << 10;

    /** An input that takes this long is a hang, however busy the machine. */
    private static final int HANG_SECONDS = 60;

    /** They look for injections into what no decoder calls, and each slows the start. */
    private static final List<String> SANITIZERS =
            List.of(
                    """
        BigDecimal ClojureLangHooks Deserialization ExpressionLanguageInjection FilePathTraversal
        LdapInjection NamingContextLookup OsCommandInjection ReflectiveCall RegexInjection
        RegexRoadblocks ScriptEngineInjection ServerSideRequestForgery SqlInjection
        TemplateInjection UnsafeSanitizer XPathInjection XmlParserSsrfGuidance
        """
                            .split("\\s"));

    /** What Jazzer printed, and how it ended. */
    record Outcome(int status, String log) {
        long count(String name) {
            Matcher line = Pattern.compile("stat::" + name + ": +(\\d+)").matcher(log);
            return line.find() ? Long.parseLong(line.group(1)) : 0;
        }

        boolean lacksNativeLibrary() {
            return status != 0 && log.contains("RulesJni.load");
        }

        /** All that follows the last line of progress. */
        String ending() {
            return log.substring(log.lastIndexOf("\n#") + 1);
        }
    }

    private final Target target;
    private final Path home;
    private final Path scratch;

    /** It keeps all its files in a folder of the target's name. */
    Campaign(Target target, Path parent) throws IOException {
        this.target = target;
        home = parent.resolve(target.toString()).toAbsolutePath();
        scratch = home.resolve("scratch");
        Disk.deleteTree(scratch);
        Files.createDirectories(scratch);
    }

    /** Starts from the seeds alone, and tries the same inputs each time. */
    Outcome runBriefly() throws IOException, InterruptedException {
        return run(seeds(), "-seed=1", "-runs=" + target.runs);
    }

    /** Goes on from the inputs that earlier such runs have kept. */
    Outcome runFor(int seconds) throws IOException, InterruptedException {
        Path corpus = Files.createDirectories(home.resolve("corpus"));
        return run(seeds(), "-max_total_time=" + seconds, corpus.toString());
    }

    Outcome replay(Path input) throws IOException, InterruptedException {
        return run(input.toString());
    }

    /** They go by a list, since a folder's order differs from disk to disk. */
    private String seeds() throws IOException {
        Fuzzable decoders = target.open(scratch.resolve("seeding"));
        List<String> names = new ArrayList<>();
        for (byte[] seed : decoders.seeds()) {
            decoders.decode(ByteBuffer.wrap(seed.clone())); // A refused seed would lead nowhere.
            names.add("seed-" + names.size());
            Files.write(scratch.resolve(names.get(names.size() - 1)), seed);
        }
        return "-seed_inputs=" + String.join(",", names);
    }

    private Outcome run(String... mode) throws IOException, InterruptedException {
        List<String> command =
                new ArrayList<>(
                        List.of(
                                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                                "-Xmx" + target.heapMegabytes + "m",
                                "-XX:+UseSerialGC",
                                "-XX:TieredStopAtLevel=1",
                                "-Djava.io.tmpdir=" + scratch,
                                "-Djdk.attach.allowAttachSelf=true",
                                "--limit-modules=java.instrument,java.management,java.sql,jdk.attach,jdk.unsupported",
                                "--class-path="
                                        + classPath(
                                                Jazzer.class,
                                                FuzzedDataProvider.class,
                                                Driver.class),
                                Jazzer.class.getName(),
                                "--disabled_hooks="
                                        + SANITIZERS.stream()
                                                .map(
                                                        name ->
                                                                "com.code_intelligence.jazzer.sanitizers."
                                                                        + name)
                                                .collect(Collectors.joining(File.pathSeparator)),
                                "--target_class=" + Driver.class.getName(),
                                "--target_args=" + target + " files",
                                "--instrumentation_includes=io.flusslite.**",
                                "--custom_hook_includes=io.flusslite.**",
                                // The one would steer the search by the clock, the other by what is
                                // not under test.
                                "--instrumentation_excludes="
                                        + String.join(
                                                File.pathSeparator,
                                                "io.flusslite.server.rpc.CallStats",
                                                "io.flusslite.fuzz.**"),
                                "-artifact_prefix=" + home.resolve(target + "-"),
                                "-max_len=" + MAX_INPUT_BYTES,
                                "-timeout=" + HANG_SECONDS,
                                "-len_control=0",
                                // A seed whose changes reach new code may reach none itself.
                                "-keep_seed=1",
                                "-reload=0",
                                "-print_final_stats=1"));
        command.addAll(List.of(mode));
        Path log = home.resolve("jazzer.log");
        ProcessBuilder builder =
                new ProcessBuilder(command)
                        .directory(scratch.toFile())
                        .redirectErrorStream(true)
                        .redirectOutput(log.toFile());
        builder.environment()
                .put(Driver.CLASS_PATH_VARIABLE, System.getProperty("java.class.path"));
        Process jazzer = builder.start();
        Thread stop = new Thread(jazzer::destroyForcibly);
        Runtime.getRuntime().addShutdownHook(stop);
        try {
            return new Outcome(
                    jazzer.waitFor(), new String(Files.readAllBytes(log), StandardCharsets.UTF_8));
        } finally {
            jazzer.destroyForcibly();
            Runtime.getRuntime().removeShutdownHook(stop);
        }
    }

    private static String classPath(Class<?>... members) {
        return Stream.of(members)
                .map(member -> member.getProtectionDomain().getCodeSource().getLocation())
                .map(url -> Path.of(URI.create(url.toString())).toString())
                .collect(Collectors.joining(File.pathSeparator));
    }
}
