package io.flusslite.common.protocol;

import io.flusslite.common.admin.Permission;
import io.flusslite.common.admin.User;
import java.util.List;

/** Messages about who may connect, and what each may do. */
public final class UserMessages {
    private UserMessages() {}

    /**
     * A connection's first call, if it has a user. A server without authentication takes any. The
     * user's rights are looked up for each later call, and a new password ends the login.
     */
    public record Login(String user, String password) {
        @Override
        public String toString() {
            return "Login[" + user + "]";
        }
    }

    /** Adds a user with no rights, or with {@code create} false changes the password of one. */
    public record SetPassword(String user, String password, boolean create) {
        @Override
        public String toString() {
            return "SetPassword[" + user + "]";
        }
    }

    /** One that does not exist is passed over. */
    public record DropUser(String user) {}

    /** A permission is revoked only as it was granted: a wider one is not cut up. */
    public record ChangeRights(String user, List<Permission> grant, List<Permission> revoke) {}

    /** By name. */
    public record UserList(List<User> users) {}
}
