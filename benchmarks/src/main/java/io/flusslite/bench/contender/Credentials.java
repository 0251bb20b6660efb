package io.flusslite.bench.contender;

import io.flusslite.bench.process.Machine;
import io.flusslite.client.FlussLiteClient;
import io.flusslite.common.admin.Permission;
import io.flusslite.common.config.Secrets;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.UUID;

/** A certificate and the admin's password, which are made in a folder when first needed. */
public record Credentials(Path folder) {
    Map<String, String> serverOptions() {
        if (!Files.exists(password())) {
            create();
        }
        return Map.of(
                "security.admin.password-file", password().toString(),
                "security.tls.certificate", certificate().toString(),
                "security.tls.key", key().toString());
    }

    /**
     * Adds a user with rights on one database. Unlike the admin's, its password is hashed and its
     * rights are looked up, as for any job.
     */
    void addUser(String address) {
        try (FlussLiteClient admin = FlussLiteClient.connect(options(address, "admin"))) {
            admin.users().create("bench", Secrets.readFile(password().toString()));
            admin.users()
                    .grant(
                            "bench",
                            Permission.onDatabase(Permission.Right.ADMIN, Contender.DATABASE));
        }
    }

    Map<String, String> clientOptions(String address) {
        return options(address, "bench");
    }

    private Map<String, String> options(String address, String user) {
        return Map.of(
                "bootstrap.servers",
                address,
                "client.connect-timeout",
                "1min",
                "client.security.protocol",
                "SASL_SSL",
                "client.security.tls.ca",
                certificate().toString(),
                "client.security.sasl.username",
                user,
                "client.security.sasl.password-file",
                password().toString());
    }

    private void create() {
        try {
            Files.createDirectories(folder);
            Machine.selfSign(certificate(), key());
            Files.writeString(password(), UUID.randomUUID().toString());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Path certificate() {
        return folder.resolve("server.pem");
    }

    private Path key() {
        return folder.resolve("server.key");
    }

    private Path password() {
        return folder.resolve("password");
    }
}
