package io.flusslite.server.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusslite.common.admin.Permission;
import io.flusslite.common.protocol.UserMessages;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AccountsTest {
    private static final byte[] SALT = new byte[PasswordHash.SALT_BYTES];
    private static final Accounts ADA =
            Accounts.NONE.with(new UserMessages.SetPassword("ada", "first password", true), SALT);

    @Test
    void addingAUserAgainIsARepeatOnlyWithTheSamePassword() {
        assertThat(ADA.with(new UserMessages.SetPassword("ada", "first password", true), SALT))
                .isEqualTo(ADA);
        assertThatThrownBy(
                        () ->
                                ADA.with(
                                        new UserMessages.SetPassword(
                                                "ada", "second password", true),
                                        SALT))
                .hasMessageContaining("exists already");
    }

    @ParameterizedTest
    @CsvSource({
        "admin, long enough, security.admin.password-file",
        "$node, long enough, A user's name",
        "a b, long enough, A user's name",
        "'', long enough, A user's name",
        "bob, short, 8 to 256",
        "bob, 'two\nlines of it', one line"
    })
    void aBadNameOrPasswordIsRefusedWithoutRepeatingThePassword(
            String name, String password, String why) {
        assertThatThrownBy(() -> ADA.with(new UserMessages.SetPassword(name, password, true), SALT))
                .hasMessageContaining(why)
                .hasMessageNotContaining(password);
    }

    @Test
    void usersAndRightsEndAtTheirLimits() {
        SortedMap<String, Accounts.Account> full = new TreeMap<>();
        IntStream.range(0, Accounts.MAX_USERS)
                .forEach(i -> full.put("user" + i, ADA.find("ada").orElseThrow()));
        assertThatThrownBy(
                        () ->
                                new Accounts(full)
                                        .with(
                                                new UserMessages.SetPassword(
                                                        "bob", "long enough", true),
                                                SALT))
                .hasMessageContaining("1000 users");

        List<Permission> many =
                IntStream.rangeClosed(0, Accounts.MAX_PERMISSIONS)
                        .mapToObj(i -> Permission.onDatabase(Permission.Right.READ, "db" + i))
                        .toList();
        assertThatThrownBy(() -> ADA.with(new UserMessages.ChangeRights("ada", many, List.of())))
                .hasMessageContaining("1000 rights");
    }

    @Test
    void aThrottleAllowsABurstAndThenOneTryASecond() {
        Throttle throttle = Throttle.FRESH;
        for (int i = 0; i < Throttle.BURST; i++) {
            assertThat(throttle.allows(-5)).isTrue();
            throttle = throttle.afterFailure(-5);
        }
        assertThat(throttle.allows(994)).isFalse();
        assertThat(throttle.allows(995)).isTrue();
        assertThat(throttle.afterFailure(995).allows(1_994)).isFalse();
    }
}
