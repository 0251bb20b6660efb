package io.flusslite.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.flusslite.client.FlussLiteClient;
import io.flusslite.common.admin.Database;
import io.flusslite.common.admin.Permission;
import io.flusslite.server.node.TestNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A server with authentication, and a client for each kind of caller. */
final class Callers implements AutoCloseable {
    /**
     * Each has the right of its name on the database "shop". The outsider is an admin elsewhere.
     */
    static final List<String> ALL =
            List.of("anonymous", "outsider", "reader", "writer", "owner", "admin");

    final TestNode node;
    final FlussLiteClient admin;
    private final Map<String, FlussLiteClient> clients = new HashMap<>();

    Callers(Path folder) throws IOException {
        node = new TestNode(folder.resolve("data"), settings(folder));
        admin = node.client();
        admin.admin().createDatabase(Database.named("shop"));
        Map.of(
                        "outsider", Permission.onDatabase(Permission.Right.ADMIN, "elsewhere"),
                        "reader", Permission.onDatabase(Permission.Right.READ, "shop"),
                        "writer", Permission.onDatabase(Permission.Right.WRITE, "shop"),
                        "owner", Permission.onDatabase(Permission.Right.ADMIN, "shop"))
                .forEach(this::add);
    }

    static String[] settings(Path folder) throws IOException {
        return new String[] {
            "security.admin.password-file="
                    + Files.writeString(folder.resolve("password"), password("admin") + "\r\n"),
            "client.security.protocol=SASL",
            "client.security.sasl.username=admin",
            "client.security.sasl.password=" + password("admin")
        };
    }

    static String password(String user) {
        return "the: wörd of " + user;
    }

    void add(String user, Permission... permissions) {
        admin.users().create(user, password(user));
        admin.users().grant(user, permissions);
    }

    FlussLiteClient as(String user) {
        return clients.computeIfAbsent(
                user,
                name ->
                        name.equals("anonymous")
                                ? FlussLiteClient.connect(node.address())
                                : connect(name, password(name)));
    }

    FlussLiteClient connect(String user, String password) {
        return FlussLiteClient.connect(
                Map.of(
                        "bootstrap.servers",
                        node.address(),
                        "client.connect-timeout",
                        "60s",
                        "client.security.protocol",
                        "SASL",
                        "client.security.sasl.mechanism",
                        "PLAIN",
                        "client.security.sasl.username",
                        user,
                        "client.security.sasl.password",
                        password));
    }

    Http.Response http(String user, String request) {
        String intent = "X-Requested-By: test";
        return user.equals("anonymous")
                ? Http.call(node.httpAddress(), request, intent)
                : Http.call(node.httpAddress(), request, intent, basic(user, password(user)));
    }

    static String basic(String user, String password) {
        return "Authorization: Basic "
                + Base64.getEncoder().encodeToString((user + ":" + password).getBytes(UTF_8));
    }

    @Override
    public void close() {
        clients.values().forEach(FlussLiteClient::close);
        node.close();
    }
}
