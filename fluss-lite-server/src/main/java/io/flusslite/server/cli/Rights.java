package io.flusslite.server.cli;

import static java.util.Objects.requireNonNull;

import io.flusslite.common.admin.Permission;
import io.flusslite.common.admin.User;
import io.flusslite.common.table.TablePath;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;

/** The mixin by which a user's rights are named, and how rights are shown. */
final class Rights {
    @CommandLine.Parameters(index = "0", paramLabel = "NAME", description = "The user.")
    private String user = "";

    @CommandLine.Parameters(
            index = "1",
            paramLabel = "RIGHTS",
            description = "Any of read, write and admin, with commas.")
    private String rights = "";

    @CommandLine.Parameters(
            index = "2",
            arity = "0..1",
            paramLabel = "DATABASE[.TABLE]",
            description = "A table or view, or a database with all that is in it.")
    private @Nullable String scope;

    /** A flag, so that a script's empty variable does not open every table. */
    @CommandLine.Option(names = "--server", description = "In its place: the whole server.")
    private boolean server;

    String user() {
        return user;
    }

    /** At least one, all on the same thing. */
    List<Permission> permissions(Output output) {
        if (server == (scope != null)) {
            throw output.wrongUsage("Name either a DATABASE or DATABASE.TABLE, or --server.");
        }
        if (scope != null && scope.matches("(.*\\.)?\\*")) {
            throw output.wrongUsage(
                    "There are no wildcards. Name a database for all its tables, or --server for everything.");
        }
        List<String> known = Stream.of(Permission.Right.values()).map(Rights::word).toList();
        List<Permission> permissions = new ArrayList<>();
        for (String typed : rights.toLowerCase(Locale.ROOT).split(",", -1)) {
            if (!known.contains(typed.strip())) {
                throw output.wrongUsage(
                        "There is no right '%s'. Choose from %s.", typed, String.join(", ", known));
            }
            permissions.add(
                    permission(Permission.Right.valueOf(typed.strip().toUpperCase(Locale.ROOT))));
        }
        return permissions.stream().distinct().toList();
    }

    /** As in {@code read, write on table shop.orders}. All are on the same thing. */
    static String text(List<Permission> permissions) {
        return words(permissions) + " on " + permissions.get(0).scope();
    }

    /** A line for each thing that a user has rights on. */
    static String table(List<User> users) {
        TextTable lines = new TextTable(List.of("USER", "RIGHTS", "ON"));
        for (User user : users) {
            user.permissions().stream()
                    .collect(
                            Collectors.groupingBy(
                                    held -> held.with(Permission.Right.READ),
                                    LinkedHashMap::new,
                                    Collectors.toList()))
                    .forEach(
                            (on, held) -> lines.add(List.of(user.name(), words(held), on.scope())));
            if (user.permissions().isEmpty()) {
                lines.add(List.of(user.name(), "-", "-"));
            }
        }
        return lines.format();
    }

    private Permission permission(Permission.Right right) {
        if (scope == null) {
            return Permission.onServer(right);
        }
        return TablePath.parseDatabase(scope)
                .map(database -> Permission.onDatabase(right, database))
                .orElseGet(() -> Permission.onTable(right, TablePath.parse(requireNonNull(scope))));
    }

    private static String words(List<Permission> permissions) {
        return TextTable.list(
                permissions.stream().map(Permission::right).sorted().map(Rights::word).toList());
    }

    private static String word(Permission.Right right) {
        return right.name().toLowerCase(Locale.ROOT);
    }
}
