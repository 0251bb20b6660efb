package io.flusslite.server.remote;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.Closeable;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Stands on loopback before the tests' S3, and spoils the requests that a test picks. */
final class FaultyProxy implements Closeable {
    private static final Pattern LENGTH = Pattern.compile("(?i)content-length: (\\d+)");

    /** What happens to a request whose head has been read. The connection closes afterwards. */
    interface Fault {
        void apply(Exchange exchange) throws IOException;
    }

    record Exchange(String head, Socket client, int target) {
        byte[] body() throws IOException {
            Matcher length = LENGTH.matcher(head);
            return client.getInputStream()
                    .readNBytes(length.find() ? Integer.parseInt(length.group(1)) : 0);
        }

        /** S3's whole reply. */
        byte[] forward() throws IOException {
            try (Socket s3 = new Socket(InetAddress.getLoopbackAddress(), target)) {
                s3.getOutputStream()
                        .write(
                                head.replaceAll("(?i)connection: keep-alive", "Connection: close")
                                        .getBytes(ISO_8859_1));
                s3.getOutputStream().write(body());
                return s3.getInputStream().readAllBytes();
            }
        }

        void reply(byte[] bytes) throws IOException {
            client.getOutputStream().write(bytes);
        }
    }

    static final Fault CUT_REQUEST = exchange -> exchange.client().getInputStream().readNBytes(1);
    static final Fault LOSE_REPLY = Exchange::forward;
    static final Fault CUT_REPLY =
            exchange -> {
                byte[] reply = exchange.forward();
                exchange.reply(Arrays.copyOf(reply, reply.length / 2));
            };
    static final Fault SILENCE = exchange -> exchange.client().getInputStream().readAllBytes();

    private record Rule(Pattern request, AtomicInteger left, Fault fault) {}

    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<Rule> rules = new CopyOnWriteArrayList<>();
    private final List<String> requests = new CopyOnWriteArrayList<>();
    private final List<Socket> clients = new CopyOnWriteArrayList<>();

    FaultyProxy(int target) throws IOException {
        threads.submit(
                () -> {
                    while (true) {
                        Socket client = listener.accept();
                        clients.add(client);
                        threads.submit(() -> serve(client, target));
                    }
                });
    }

    /** Answers in S3's place. */
    static Fault answer(int status, String xml, String... headers) {
        return exchange -> {
            exchange.body();
            String head =
                    Stream.of(headers).map(header -> header + "\r\n").collect(Collectors.joining());
            exchange.reply(
                    "HTTP/1.1 %d X\r\nConnection: close\r\nContent-Length: %d\r\n%s\r\n%s"
                            .formatted(status, xml.length(), head, xml)
                            .getBytes(ISO_8859_1));
        };
    }

    static Fault error(int status, String code, String... headers) {
        return answer(
                status, "<Error><Code>" + code + "</Code><Message>Why</Message></Error>", headers);
    }

    /** Spoils the next few requests whose first line contains the pattern. */
    void spoil(String request, int times, Fault fault) {
        rules.add(new Rule(Pattern.compile(request), new AtomicInteger(times), fault));
    }

    long count(String request) {
        return requests.stream().filter(Pattern.compile(request).asPredicate()).count();
    }

    int port() {
        return listener.getLocalPort();
    }

    @Override
    public void close() throws IOException {
        listener.close();
        threads.shutdownNow();
        for (Socket client : clients) {
            client.close();
        }
    }

    private Void serve(Socket client, int target) throws IOException {
        try (client) {
            StringBuilder head = new StringBuilder();
            while (head.indexOf("\r\n\r\n") < 0) {
                head.append((char) new DataInputStream(client.getInputStream()).readUnsignedByte());
            }
            String request = head.substring(0, head.indexOf("\r\n"));
            requests.add(request);
            Exchange exchange = new Exchange(head.toString(), client, target);
            for (Rule rule : rules) {
                if (rule.request().matcher(request).find() && rule.left().getAndDecrement() > 0) {
                    rule.fault().apply(exchange);
                    return null;
                }
            }
            exchange.reply(exchange.forward());
            return null;
        }
    }
}
