package io.flusslite.server.http;

import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * One row of {@link Site}'s table.
 *
 * @param path may have one part in braces, which becomes an argument of the call
 * @param handler is called on the port's thread, so it must not block
 */
record Route(
        String method,
        String path,
        Admits admits,
        Function<Call, CompletableFuture<Answer>> handler) {
    /** Who may call a route while authentication is on. */
    enum Admits {
        ANYONE,
        /** Its handler shows and does only what the user's rights allow. */
        USERS,
        /** It tells of every table, so it needs the right to read them all. */
        READERS_OF_ALL
    }

    /** The call with the path's argument, if it is for this path. */
    Optional<Call> match(Call call) {
        String[] wanted = path.split("/", -1);
        String[] given = call.path().split("/", -1);
        if (wanted.length != given.length) {
            return Optional.empty();
        }
        Call matched = call;
        for (int i = 0; i < wanted.length; i++) {
            if (wanted[i].startsWith("{") && !given[i].isEmpty()) {
                matched = matched.with(wanted[i].substring(1, wanted[i].length() - 1), given[i]);
            } else if (!wanted[i].equals(given[i])) {
                return Optional.empty();
            }
        }
        return Optional.of(matched);
    }
}
