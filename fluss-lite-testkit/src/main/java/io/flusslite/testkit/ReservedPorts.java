package io.flusslite.testkit;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Two loopback ports that stay free while their process is down.
 *
 * <p>A port that the operating system picked may be given to any socket as soon as it is closed. So
 * these lie below the range that it picks from, and a listener on the port before them keeps other
 * reservations away, also those of other JVMs.
 */
public final class ReservedPorts implements AutoCloseable {
    // Linux picks from 32,768 up, macOS from 49,152, and Kubernetes has 30,000 and up.
    private static final int LOWEST = 20_001;
    private static final int BLOCK_PORTS = 3;
    private static final int BLOCKS = 3_333;

    private final ServerSocket claim;

    private ReservedPorts(ServerSocket claim) {
        this.claim = claim;
    }

    public static ReservedPorts reserve() {
        return reserveFrom(ThreadLocalRandom.current().nextInt(BLOCKS));
    }

    static ReservedPorts reserveFrom(int firstBlock) {
        for (int tried = 0; tried < BLOCKS; tried++) {
            try {
                return claim(LOWEST + (firstBlock + tried) % BLOCKS * BLOCK_PORTS);
            } catch (BindException taken) {
                // Try the next.
            } catch (IOException e) {
                throw FlussLiteException.from(e).during("Cannot reserve a loopback port");
            }
        }
        throw FlussLiteException.of(
                ErrorCode.UNAVAILABLE,
                "No loopback port from %d to %d is free. Close some servers.",
                LOWEST,
                LOWEST + BLOCKS * BLOCK_PORTS - 1);
    }

    public int first() {
        return claim.getLocalPort() + 1;
    }

    public int second() {
        return claim.getLocalPort() + 2;
    }

    @Override
    public void close() {
        try {
            claim.close();
        } catch (IOException e) {
            throw FlussLiteException.from(e);
        }
    }

    private static ReservedPorts claim(int port) throws IOException {
        ReservedPorts ports = new ReservedPorts(listen(port));
        try {
            listen(ports.first()).close();
            listen(ports.second()).close();
            return ports;
        } catch (IOException e) {
            ports.close();
            throw e;
        }
    }

    private static ServerSocket listen(int port) throws IOException {
        return new ServerSocket(port, 1, InetAddress.getLoopbackAddress());
    }
}
