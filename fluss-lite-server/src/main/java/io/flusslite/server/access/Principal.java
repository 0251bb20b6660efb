package io.flusslite.server.access;

import io.flusslite.common.admin.Permission;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.TablePath;
import java.util.List;

/** Who makes a call, with the rights that they have at that moment. */
public record Principal(Kind kind, String name, List<Permission> permissions) {
    /** How the caller is known. */
    public enum Kind {
        ANONYMOUS,
        USER,
        /** Another node; or anyone, while authentication is off. No rule applies. */
        TRUSTED
    }

    private static final List<Permission> EVERYTHING =
            List.of(Permission.onServer(Permission.Right.ADMIN));

    public static final Principal ANONYMOUS = new Principal(Kind.ANONYMOUS, "", List.of());
    public static final Principal ADMIN = new Principal(Kind.USER, Accounts.ADMIN, EVERYTHING);
    public static final Principal TRUSTED = new Principal(Kind.TRUSTED, "", EVERYTHING);

    public boolean has(Permission needed) {
        return permissions.stream().anyMatch(held -> held.implies(needed));
    }

    /** Any right on a table shows its definition and size. */
    public boolean sees(TablePath table) {
        return has(Permission.onTable(Permission.Right.READ, table))
                || has(Permission.onTable(Permission.Right.WRITE, table));
    }

    /** Any right on anything in a database shows that it exists. */
    public boolean sees(String database) {
        return permissions.stream()
                .anyMatch(held -> held.database().orElse(database).equals(database));
    }

    public void requireLogin() {
        if (kind == Kind.ANONYMOUS) {
            throw mustLogIn();
        }
    }

    public void require(Permission needed) {
        requireLogin();
        if (!has(needed)) {
            throw FlussLiteException.of(
                    ErrorCode.FORBIDDEN,
                    "The user %s lacks the right to %s. An admin can give it with `fluss-lite user grant`.",
                    name,
                    needed);
        }
    }

    public void requireSight(TablePath table) {
        if (!sees(table)) {
            require(Permission.onTable(Permission.Right.READ, table));
        }
    }

    public static FlussLiteException mustLogIn() {
        return new FlussLiteException(
                ErrorCode.UNAUTHENTICATED,
                "The server needs a user and a password. Set 'client.security.protocol', 'client.security.sasl.username' and 'client.security.sasl.password-file'; on the command line, --user.");
    }

    public static FlussLiteException nodesOnly() {
        return new FlussLiteException(
                ErrorCode.FORBIDDEN, "Only the nodes of the cluster make this call.");
    }
}
