package io.flusslite.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.flusslite.common.api.PublicApi;
import io.flusslite.common.error.FlussLiteException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;

/** PEM files with a certificate for 127.0.0.1, which is its own authority, and with its key. */
@PublicApi
public record SelfSigned(Path certificate, Path key) {
    private static final String ALIAS = "server";
    private static final String STORE_PASSWORD = "temporary";

    /** One that is valid for a year, in a folder that has none yet. */
    public static SelfSigned valid(Path folder) {
        return issue(folder, /* days= */ 365);
    }

    public static SelfSigned expired(Path folder) {
        return issue(folder, /* days= */ 1);
    }

    /** The options of a server, or of every node of a cluster, that uses it. */
    public Map<String, String> serverOptions() {
        return Map.of(
                "security.tls.certificate", certificate.toString(),
                "security.tls.key", key.toString(),
                "security.tls.ca", certificate.toString());
    }

    private static SelfSigned issue(Path folder, int days) {
        try {
            Path file = folder.resolve("server.p12");
            keytool(file, days);
            char[] password = STORE_PASSWORD.toCharArray();
            KeyStore store = KeyStore.getInstance(file.toFile(), password);
            Files.delete(file);
            return new SelfSigned(
                    pem(
                            folder.resolve("server.pem"),
                            "CERTIFICATE",
                            store.getCertificate(ALIAS).getEncoded()),
                    pem(
                            folder.resolve("server.key"),
                            "PRIVATE KEY",
                            store.getKey(ALIAS, password).getEncoded()));
        } catch (IOException | GeneralSecurityException e) {
            throw FlussLiteException.from(e).during("Cannot make a certificate");
        }
    }

    /** The JDK has no API that signs a certificate, and the kit brings no library. */
    private static void keytool(Path store, int days) throws IOException {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "keytool").toString());
        String flags =
                "-genkeypair -keyalg EC -dname CN=fluss-lite -ext san=ip:127.0.0.1 -startdate -2d";
        command.addAll(List.of(flags.split(" ")));
        command.addAll(List.of("-validity", "" + days, "-alias", ALIAS));
        command.addAll(List.of("-storepass", STORE_PASSWORD, "-keystore", store.toString()));
        Process keytool = new ProcessBuilder(command).redirectErrorStream(true).start();
        try {
            if (Await.USUAL.result("keytool to end", keytool.onExit()).exitValue() != 0) {
                throw new IOException(new String(keytool.getInputStream().readAllBytes(), UTF_8));
            }
        } finally {
            keytool.destroyForcibly();
        }
    }

    private static Path pem(Path file, String label, byte[] der) throws IOException {
        String text = Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(der);
        return Files.writeString(
                file.toAbsolutePath(),
                "-----BEGIN " + label + "-----\n" + text + "\n-----END " + label + "-----\n");
    }
}
