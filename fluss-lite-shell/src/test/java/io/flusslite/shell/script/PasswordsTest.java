package io.flusslite.shell.script;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PasswordsTest {
    private final Passwords passwords = new Passwords();

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '~',
            textBlock =
                    """
            ('sasl.password' = 'it''s, a) secret', 'a' = 'b');  | ('sasl.password' = '******', 'a' = 'b');
            ('password'='x','s3.secret-key'='y')                | ('password'='******','s3.secret-key'='******')
            ('SASL.PASSWORD' = /* new */ 'secret' -- ours       | ('SASL.PASSWORD' = /* new */ '******' -- ours
            ('sasl.password' = 'it's secret', 'a' = 'b');       | ('sasl.password' = ******
            ('sasl.password' 'secret');                         | ('sasl.password' '******');
            ("sasl.password" = "secret");                       | ("sasl.password" = ******
            SET client.security.sasl.password=secret;           | SET client.security.sasl.password=******
            ('sasl.password' = 'not yet clo                     | ('sasl.password' = ******
            ('sasl.password-file' = 'ada.password');            | ('sasl.password-file' = 'ada.password');
            RESET ('sasl.password', 'a');                       | RESET ('sasl.password', 'a');
            WHERE kind = 'password' AND a.password = b.password | WHERE kind = 'password' AND a.password = b.password
            """)
    void aPasswordInSqlIsFoundByItsOption(String sql, String shown) {
        assertThat(Passwords.hideInSql(sql)).isEqualTo(shown);
        assertThat(Passwords.coverInSql(sql).replaceAll("\\*+", "*"))
                .isEqualTo(shown.replaceAll("\\*+", "*"));
        assertThat(Passwords.coverInSql(sql)).hasSameSizeAs(sql);
    }

    @Test
    void laterTextLosesEveryPasswordSoFar() {
        passwords.remember("WITH ('password' =\n 'it''s',\n 'secret' = 'it''s longer')");
        passwords.remember("SHOW JOBS");
        assertThat(passwords.hide("[it's longer] 'it''s' its")).isEqualTo("[******] '******' its");
    }

    @Test
    void theParserQuotesNoPieceOfAStatementThatHasAPassword() {
        String error = "Encountered \"cr\\u00e8me\" at line 1, column 30.";
        passwords.remember("WITH ('sasl.password' = 'la'crème')");
        assertThat(passwords.hide(error)).isEqualTo("Encountered ****** at line 1, column 30.");
        passwords.remember("SELECT 1 1 crème");
        assertThat(passwords.hide(error)).isEqualTo(error);
    }
}
