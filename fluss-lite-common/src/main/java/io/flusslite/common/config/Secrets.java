package io.flusslite.common.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads secrets and certificates, as the parsers of options. */
public final class Secrets {
    private static final int MAX_FILE_BYTES = 1 << 20;
    private static final String PEM_START = "-----BEGIN";

    private static final Pattern SECRET_WORD =
            Pattern.compile("(?i)secret(.?key)?|password(.?file)?");
    private static final Pattern NAME = Pattern.compile("[\\w.-]*");

    private Secrets() {}

    /**
     * As much of a mistyped option's name as an error may repeat. With a wrong separator, the value
     * has become a part of it.
     */
    public static String nameOnly(String typed) {
        Matcher plain = NAME.matcher(typed);
        String name = plain.lookingAt() ? plain.group() : "";
        Matcher word = SECRET_WORD.matcher(name);
        name = word.find() ? name.substring(0, word.end()) : name;
        return name.equals(typed) ? name : name + "...";
    }

    /** Whether an error must not repeat this value of an option. */
    static boolean mayBeSecret(String key, String value) {
        if (key.matches(".*(password|secret.key)")
                || value.contains(PEM_START)
                || value.matches("(?s).*:.*@.*") // An address with a login.
                || value.matches(
                        "(?is).*(secret.?key|password)\\s*[=:].*")) { // Two options run together.
            return true;
        }
        // The secret itself may stand where its file's path should.
        File folder = new File(value).getParentFile();
        return key.matches(".*(password-file|tls\\.key)")
                && !new File(value).exists()
                && (folder == null || folder.getParent() == null || !folder.isDirectory());
    }

    /** A file's text, without the line end and the byte order mark that an editor may add. */
    public static String readFile(String path) {
        try (InputStream in = Files.newInputStream(Path.of(path))) {
            byte[] bytes = in.readNBytes(MAX_FILE_BYTES + 1);
            if (bytes.length > MAX_FILE_BYTES) {
                throw new IllegalArgumentException("the file is larger than 1mb");
            }
            String text =
                    UTF_8.newDecoder()
                            .decode(ByteBuffer.wrap(bytes))
                            .toString()
                            .replaceAll("\\A\\uFEFF|[\\r\\n]+\\z", "");
            if (text.isEmpty()) {
                throw new IllegalArgumentException("the file is empty");
            }
            return text;
        } catch (NoSuchFileException e) {
            throw new IllegalArgumentException("there is no such file on this machine", e);
        } catch (CharacterCodingException e) {
            throw new IllegalArgumentException("the file is not text in UTF-8", e);
        } catch (IOException e) {
            throw new IllegalArgumentException("the file cannot be read (" + reason(e) + ")", e);
        } catch (InvalidPathException e) {
            throw new IllegalArgumentException("it is no path", e);
        }
    }

    /** At least one certificate, from PEM text or the path of a file that has it. */
    public static List<X509Certificate> certificates(String pemOrPath) {
        String pem = pemOrPath.startsWith(PEM_START) ? pemOrPath : readFile(pemOrPath);
        Matcher blocks =
                Pattern.compile(PEM_START + " CERTIFICATE-----([^-]+)-----END").matcher(pem);
        List<X509Certificate> found = new ArrayList<>();
        try {
            while (blocks.find()) {
                InputStream der =
                        new ByteArrayInputStream(Base64.getMimeDecoder().decode(blocks.group(1)));
                found.add(
                        (X509Certificate)
                                CertificateFactory.getInstance("X.509").generateCertificate(der));
            }
        } catch (CertificateException e) {
            throw new IllegalArgumentException(
                    "a certificate is damaged (" + e.getMessage() + ")", e);
        }
        if (found.isEmpty()) {
            throw new IllegalArgumentException(
                    "expected PEM, with a line " + PEM_START + " CERTIFICATE-----");
        }
        return found;
    }

    /** Without the path, which the option's error gives if it may. */
    private static String reason(IOException failure) {
        return failure instanceof FileSystemException known
                ? Objects.requireNonNullElse(known.getReason(), "permission denied")
                : String.valueOf(failure.getMessage());
    }
}
