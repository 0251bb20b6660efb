package io.flusslite.server.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A server that refuses its options prints why, and that ends up in logs. */
class MistypedSecretsTest {
    private static final String SECRET = "hunter2hunter2";

    @TempDir Path folder;

    @ParameterizedTest
    @ValueSource(
            strings = {
                "-D security.admin.password-file=SECRET",
                "-D security.admin.password=SECRET",
                "-D s3.secret-key:SECRET",
                "-D s3.secret-key SECRET",
                "-D s3.secret-key= SECRET",
                "-D s3.secret-key = SECRET",
                "--s3.secret-key=SECRET",
                "--s3.secret-key:SECRET",
                "-D remote.data.dir=s3://user:SECRET@bucket/prefix",
                "-D default.bucket.number=4,s3.secret-key=SECRET"
            })
    void onTheCommandLine(String arguments) {
        assertRefusedWithoutIt(arguments.replace("SECRET", SECRET).split(" "));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "s3.secret-key: \"SECRET",
                "s3.secret-key: SECRET: more",
                "s3.secret-key: *SECRET",
                "s3.secret-key=SECRET",
                "s3.secret-key:SECRET: 1",
                "s3.secret-key SECRET: 1",
                "security.admin.password-file: SECRET"
            })
    void inAFile(String line) throws IOException {
        Path file =
                Files.writeString(
                        folder.resolve("server.yaml"), line.replace("SECRET", SECRET) + "\n");

        assertRefusedWithoutIt("--config", file.toString());
    }

    private void assertRefusedWithoutIt(String... arguments) {
        List<String> line =
                new ArrayList<>(List.of("server", "--data-dir", folder.resolve("data").toString()));
        line.addAll(List.of(arguments));

        Commands.Result result = Commands.run(InputStream.nullInputStream(), line);

        assertThat(result.status()).isNotZero();
        assertThat(result.out() + result.err()).startsWith("fluss-lite: ").doesNotContain(SECRET);
    }
}
