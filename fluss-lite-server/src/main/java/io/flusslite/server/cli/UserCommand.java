package io.flusslite.server.cli;

import io.flusslite.client.Admin;
import io.flusslite.client.FlussLiteClient;
import io.flusslite.client.LoginFlags;
import io.flusslite.common.admin.Permission;
import io.flusslite.common.admin.User;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.protocol.UserMessages;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** Manages who may log in, and what each may do. */
@Command(
        name = "user",
        description = "Manage the users of a server that has authentication on, and their rights.",
        subcommands = {
            UserCommand.ListUsers.class, UserCommand.Add.class, UserCommand.Password.class,
            UserCommand.Drop.class, UserCommand.Grant.class, UserCommand.Revoke.class
        })
final class UserCommand {
    private UserCommand() {}

    /** What --json prints where there is no more to say. */
    record Changed(String user) {}

    @Command(
            name = "list",
            description = "Show your own rights, and the users and rights that you administer.",
            footer = {
                "fluss-lite user list --user admin --ca ca.pem",
                "fluss-lite user list --json"
            })
    static final class ListUsers implements Runnable {
        @CommandLine.Mixin private Bootstrap bootstrap = new Bootstrap();
        @CommandLine.Mixin private Output output = new Output();

        @Override
        public void run() {
            try (FlussLiteClient client = bootstrap.connectBriefly()) {
                List<User> users = client.users().list();
                output.print(new UserMessages.UserList(users), () -> Rights.table(users));
            }
        }
    }

    @Command(
            name = "add",
            description = "Add a user, who has no rights until they are granted.",
            footer = {
                "fluss-lite user add ada",
                "fluss-lite user add ada --new-password-file ada.password"
            })
    static final class Add implements Runnable {
        @CommandLine.Mixin private NewPassword password = new NewPassword();
        @CommandLine.Mixin private Bootstrap bootstrap = new Bootstrap();
        @CommandLine.Mixin private Output output = new Output();

        @Override
        public void run() {
            try (FlussLiteClient client = bootstrap.connectBriefly()) {
                client.users().create(password.user, password.read(client, output));
                output.print(
                        new Changed(password.user),
                        () ->
                                "Added %s. `fluss-lite user grant` gives rights."
                                        .formatted(password.user));
            }
        }
    }

    @Command(
            name = "password",
            description = "Change a user's password. Jobs that have the old one fail from then on.",
            footer = {
                "fluss-lite user password ada --user ada",
                "fluss-lite user password ada --new-password-file ada.password"
            })
    static final class Password implements Runnable {
        @CommandLine.Mixin private NewPassword password = new NewPassword();
        @CommandLine.Mixin private Bootstrap bootstrap = new Bootstrap();
        @CommandLine.Mixin private Output output = new Output();

        @Override
        public void run() {
            try (FlussLiteClient client = bootstrap.connectBriefly()) {
                client.users().setPassword(password.user, password.read(client, output));
                output.print(
                        new Changed(password.user),
                        () -> "Changed the password of " + password.user + ".");
            }
        }
    }

    @Command(
            name = "drop",
            description =
                    "Drop a user. Their jobs fail from then on, and their leases stay until they expire.",
            footer = "fluss-lite user drop ada",
            exitCodeList = "1:Failed, or there is no such user.")
    static final class Drop implements Runnable {
        @CommandLine.Parameters(paramLabel = "NAME", description = "The user.")
        private String user = "";

        @CommandLine.Mixin private Bootstrap bootstrap = new Bootstrap();
        @CommandLine.Mixin private Output output = new Output();

        @Override
        public void run() {
            try (FlussLiteClient client = bootstrap.connectBriefly()) {
                boolean existed = find(client, user).isPresent();
                client.users().drop(user); // Anyway: the user may only be hidden from the caller.
                if (!existed) {
                    throw FlussLiteException.invalid(
                            "There is no user %s. `fluss-lite user list` shows those that exist.",
                            user);
                }
                output.print(new Changed(user), () -> "Dropped " + user + ".");
            }
        }
    }

    @Command(
            name = "grant",
            description = "Give a user rights on a table, a database or the whole server.",
            footer = {
                "fluss-lite user grant ada read,write shop.orders",
                "fluss-lite user grant ada admin shop",
                "fluss-lite user grant prometheus read --server"
            })
    static final class Grant implements Runnable {
        record Granted(String user, List<Permission> granted) {}

        @CommandLine.Mixin private Rights rights = new Rights();
        @CommandLine.Mixin private Bootstrap bootstrap = new Bootstrap();
        @CommandLine.Mixin private Output output = new Output();

        @Override
        public void run() {
            List<Permission> granted = rights.permissions(output);
            try (FlussLiteClient client = bootstrap.connectBriefly()) {
                client.users().grant(rights.user(), granted.toArray(Permission[]::new));
                output.print(
                        new Granted(rights.user(), granted),
                        () -> "Granted %s to %s.".formatted(Rights.text(granted), rights.user()));
                if (!exists(client.admin(), granted.get(0))) {
                    output.note(
                            "There is no %s yet. Rights go by name, so they hold once there is.",
                            granted.get(0).scope());
                }
            }
        }

        private static boolean exists(Admin admin, Permission on) {
            if (on.database().isEmpty()) {
                return true;
            }
            String database = on.database().get();
            return admin.databases().stream().anyMatch(known -> known.name().equals(database))
                    && on.table()
                            .map(
                                    name ->
                                            admin.tables(database).contains(name)
                                                    || admin.views(database).contains(name))
                            .orElse(true);
        }
    }

    @Command(
            name = "revoke",
            description = "Take rights from a user, as they were granted.",
            footer = {
                "fluss-lite user revoke ada write shop.orders",
                "fluss-lite user revoke prometheus read --server"
            },
            exitCodeList = "1:Failed, or the user had none of these rights.")
    static final class Revoke implements Runnable {
        record Revoked(String user, List<Permission> revoked) {}

        @CommandLine.Mixin private Rights rights = new Rights();
        @CommandLine.Mixin private Bootstrap bootstrap = new Bootstrap();
        @CommandLine.Mixin private Output output = new Output();

        @Override
        public void run() {
            String user = rights.user();
            List<Permission> named = rights.permissions(output);
            try (FlussLiteClient client = bootstrap.connectBriefly()) {
                List<Permission> held = find(client, user).map(User::permissions).orElse(List.of());
                client.users().revoke(user, named.toArray(Permission[]::new));
                // A mistyped name must not pass for a right that is gone.
                List<Permission> revoked = named.stream().filter(held::contains).toList();
                if (revoked.isEmpty()) {
                    throw FlussLiteException.invalid(
                            "%s was not granted %s. `fluss-lite user list` shows what was.",
                            user, Rights.text(named));
                }
                output.print(
                        new Revoked(user, revoked),
                        () -> "Revoked %s from %s.".formatted(Rights.text(revoked), user));
                held.stream()
                        .filter(kept -> !revoked.contains(kept) && named.get(0).contains(kept))
                        .forEach(kept -> output.note("%s keeps %s.", user, kept));
            }
        }
    }

    /** Whose password is set, and where it comes from. */
    static final class NewPassword {
        @CommandLine.Parameters(paramLabel = "NAME", description = "The user.")
        private String user = "";

        @CommandLine.Option(
                names = "--new-password-file",
                paramLabel = "FILE",
                description =
                        "A file with the password to set, of 8 to 256 characters. By default it asks twice.")
        private @Nullable String file;

        String read(FlussLiteClient client, Output output) {
            if (file != null) {
                return LoginFlags.readPassword("--new-password-file", file);
            }
            client.users().list(); // A failed login should show before the typing.
            String typed = ask(output, "New password for " + user);
            if (!typed.equals(ask(output, "The same again"))) {
                throw FlussLiteException.invalid("The two passwords differ. Nothing was changed.");
            }
            return typed;
        }

        private static String ask(Output output, String question) {
            return output.streams()
                    .prompt()
                    .ask(question)
                    .orElseThrow(
                            () ->
                                    output.wrongUsage(
                                            "There is no new password. Add --new-password-file, or type it on a terminal."));
        }
    }

    private static Optional<User> find(FlussLiteClient client, String name) {
        return client.users().list().stream().filter(user -> user.name().equals(name)).findFirst();
    }
}
