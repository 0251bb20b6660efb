package io.flusslite.server.access;

import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * What one kind of call needs. Each needs a login.
 *
 * @param question what the coordinator must tell first, if anything
 * @param check throws unless the call is allowed
 * @param signed the request as it is carried out for a user
 * @param shown what a user may see of the response, if not all; it may throw instead
 */
public record Rule<Q, R>(
        Function<Q, Optional<Facts.Question>> question,
        BiConsumer<Check, Q> check,
        BiFunction<Q, String, Q> signed,
        Optional<Filter<Q, R>> shown) {
    /** Cuts a response down for a user. */
    public interface Filter<Q, R> {
        R apply(Q request, R response, Principal user);
    }

    static <Q, R> Rule<Q, R> of(BiConsumer<Check, Q> check) {
        return new Rule<>(
                request -> Optional.empty(), check, (request, user) -> request, Optional.empty());
    }

    /** Throws unless the call is allowed. */
    public Check apply(Principal caller, Q request, Facts facts) {
        caller.requireLogin();
        Check done = new Check(caller, facts);
        check.accept(done, request);
        return done;
    }

    Rule<Q, R> asking(Function<Q, Facts.Question> first) {
        return new Rule<>(first.andThen(Optional::of), check, signed, shown);
    }

    Rule<Q, R> signing(BiFunction<Q, String, Q> change) {
        return new Rule<>(question, check, change, shown);
    }

    Rule<Q, R> showing(Filter<Q, R> filter) {
        return new Rule<>(question, check, signed, Optional.of(filter));
    }
}
