package io.flusslite.server.access;

import io.flusslite.common.admin.ClusterStatus;
import io.flusslite.common.admin.Permission;
import io.flusslite.common.admin.User;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.protocol.CatalogMessages;
import io.flusslite.common.protocol.LeaseMessages;
import io.flusslite.common.protocol.UserMessages;
import io.flusslite.common.protocol.ViewMessages;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.TablePath;
import io.flusslite.server.control.Catalog;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** What a user is shown of a listing. */
public final class Visible {
    private Visible() {}

    /** The default one too, since a Flink catalog opens in it. */
    static CatalogMessages.Databases databases(CatalogMessages.Databases all, Principal user) {
        return new CatalogMessages.Databases(
                all.databases().stream()
                        .filter(
                                database ->
                                        user.sees(database.name())
                                                || database.name()
                                                        .equals(CatalogMessages.DEFAULT_DATABASE))
                        .toList());
    }

    static CatalogMessages.Tables names(
            CatalogMessages.ListTables call, CatalogMessages.Tables all, Principal user) {
        return new CatalogMessages.Tables(
                all.names().stream()
                        .filter(name -> user.sees(new TablePath(call.database(), name)))
                        .toList());
    }

    static TableInfo table(TableInfo table, Principal user) {
        user.requireSight(table.path());
        return table;
    }

    static ViewMessages.Found view(ViewMessages.Found found, Principal user) {
        found.view().ifPresent(view -> user.requireSight(view.path()));
        return found;
    }

    /** Their own, and those on nothing but tables that they see. */
    public static LeaseMessages.Listing leases(LeaseMessages.Listing all, Principal user) {
        boolean seesAll = user.has(Permission.onServer(Permission.Right.READ));
        return new LeaseMessages.Listing(
                all.leases().stream()
                        .filter(
                                lease ->
                                        seesAll
                                                || lease.user().equals(Optional.of(user.name()))
                                                || (!lease.tables().isEmpty()
                                                        && lease.tables().stream()
                                                                .allMatch(
                                                                        held ->
                                                                                user.sees(
                                                                                        held
                                                                                                .table()))))
                        .toList());
    }

    public static ClusterStatus status(ClusterStatus all, Principal user) {
        return new ClusterStatus(
                all.coordinator(),
                all.nodes(),
                all.buckets(),
                all.offline(),
                all.underReplicated(),
                all.moving(),
                all.troubles().stream().filter(bucket -> user.sees(bucket.table())).toList());
    }

    /** Themselves, and others with the rights that they could revoke. */
    static UserMessages.UserList users(UserMessages.UserList all, Principal user) {
        boolean administersAll = user.has(Permission.onServer(Permission.Right.ADMIN));
        List<User> shown = new ArrayList<>();
        for (User other : all.users()) {
            boolean whole = administersAll || other.name().equals(user.name());
            List<Permission> permissions =
                    other.permissions().stream()
                            .filter(held -> whole || user.has(held.with(Permission.Right.ADMIN)))
                            .toList();
            if (whole || !permissions.isEmpty()) {
                shown.add(new User(other.name(), permissions));
            }
        }
        return new UserMessages.UserList(shown);
    }

    /**
     * Without the nearest name, which may be that of a table which is none of the user's business.
     */
    public static FlussLiteException failure(FlussLiteException failure, Principal user) {
        String message = String.valueOf(failure.getMessage());
        int hint = message.indexOf(Catalog.NEAREST_NAME);
        return hint < 0 || user.has(Permission.onServer(Permission.Right.READ))
                ? failure
                : new FlussLiteException(failure.code(), message.substring(0, hint) + ".");
    }
}
