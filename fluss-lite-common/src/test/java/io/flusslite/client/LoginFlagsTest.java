package io.flusslite.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LoginFlagsTest {
    @TempDir Path folder;

    @BeforeEach
    void writePassword() throws IOException {
        Files.writeString(folder.resolve("file"), "filed\n");
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
            # case                          | --user | --password-file | --tls | FLUSS_LITE_               | gives
            nothing                         |        |                 | false | USER= CA= TLS=            | ''
            TLS alone                       |        |                 | true  | TLS=false                 | SSL
            a password waits for its user   |        |                 | false | PASSWORD=set              | ''
            and is that user's              | ada    |                 | false | PASSWORD=set              | SASL ada set
            all from variables              |        |                 | false | USER=ada PASSWORD_FILE=@file TLS=true | SASL_SSL ada filed
            a flag overrides                |        | file            | false | USER=ada PASSWORD=set     | SASL ada filed
            it asks last                    | ada    |                 | true  | USER=ada                  | SASL_SSL ada typed
            another user's is not sent      | ada    |                 | false | USER=admin PASSWORD=set   | SASL ada typed
            """)
    void takesEachSettingFromItsFirstSource(
            String name,
            @Nullable String user,
            @Nullable String file,
            boolean tls,
            String variables,
            String gives) {
        Map<String, String> options =
                flags(user, file, tls)
                        .options(environment(variables), question -> Optional.of("typed"));
        assertThat(
                        Stream.of(
                                        SecurityOptions.PROTOCOL,
                                        SecurityOptions.USERNAME,
                                        SecurityOptions.PASSWORD)
                                .map(option -> options.get(option.key()))
                                .filter(Objects::nonNull)
                                .collect(Collectors.joining(" ")))
                .isEqualTo(gives);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
            ada |      | PASSWORD=                        | There is no password for ada. Add --password-file
                | file | USER=                            | --password-file needs --user
            ada | none | USER=                            | --password-file cannot be .* no such file
            ada |      | PASSWORD_FILE=@none              | FLUSS_LITE_PASSWORD_FILE cannot be .* no such file
            ada |      | PASSWORD=set PASSWORD_FILE=@file | Set only one of
                |      | CA=@file                         | FLUSS_LITE_CA cannot be .* expected PEM
                |      | TLS=perhaps                      | FLUSS_LITE_TLS cannot be
            """)
    void namesTheSourceOfAMistake(
            @Nullable String user, @Nullable String file, String variables, String message) {
        assertThatThrownBy(
                        () ->
                                flags(user, file, false)
                                        .options(
                                                environment(variables),
                                                question -> Optional.empty()))
                .hasMessageFindingMatch("^" + message)
                .hasMessageNotContaining("filed");
    }

    private LoginFlags flags(@Nullable String user, @Nullable String file, boolean tls) {
        return new LoginFlags(
                user, file == null ? null : folder.resolve(file).toString(), tls, null);
    }

    private Map<String, String> environment(String variables) {
        return Stream.of(variables.split(" ", -1))
                .map(variable -> variable.replace("@", folder + "/").split("=", 2))
                .collect(Collectors.toMap(pair -> "FLUSS_LITE_" + pair[0], pair -> pair[1]));
    }
}
