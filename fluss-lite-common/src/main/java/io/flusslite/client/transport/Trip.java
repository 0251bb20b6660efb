package io.flusslite.client.transport;

import io.flusslite.common.time.Monotonic;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** A call that is under way. Equal only to itself, and guarded by its {@link Dispatcher}. */
final class Trip {
    final Call call;
    final long startMillis = Monotonic.nowMillis();
    final Set<Leg> legs = new LinkedHashSet<>();

    /** Some targets of a call, in flight to an address or resting after a failure there. */
    static final class Leg {
        final Trip trip;
        final ServerAddress address;
        final long backoffMillis;
        List<Target> targets;
        long doubtAtMillis = Long.MAX_VALUE;
        boolean inFlight;

        /** The request or the timer. */
        @Nullable Future<?> pending;

        Leg(Trip trip, List<Target> targets, ServerAddress address, long backoffMillis) {
            this.trip = trip;
            this.targets = targets;
            this.address = address;
            this.backoffMillis = backoffMillis;
            trip.legs.add(this);
        }

        /** Its targets, or none if they have been taken. */
        List<Target> take() {
            return trip.legs.remove(this) ? targets : List.of();
        }
    }

    Trip(Call call) {
        this.call = call;
    }
}
