package io.flusslite.server.http;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.common.protocol.Failure;
import io.flusslite.common.protocol.LeaseMessages;
import io.flusslite.contract.JsonFields;
import io.flusslite.fuzz.Samples;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Every route of the HTTP port, and the fields of its JSON. */
public final class HttpSurface {
    private static final Map<String, Record> ANSWERS =
            Map.of(
                    "GET /api/v1/cluster", Samples.of(ClusterApi.Overview.class),
                    "GET /api/v1/tables", pageOf(TablesApi.Summary.class),
                    "GET /api/v1/tables/{id}", Samples.of(TablesApi.Description.class),
                    "GET /api/v1/tables/{id}/buckets", pageOf(BucketsApi.Entry.class),
                    "GET /api/v1/leases", pageOf(LeasesApi.Entry.class),
                    "DELETE /api/v1/leases", Samples.of(LeaseMessages.Dropped.class),
                    "a refused request", Samples.of(Failure.class));

    private HttpSurface() {}

    public static Stream<String> lines() {
        List<String> routes =
                new Site(List.of(), false)
                        .routes().stream()
                                .map(route -> route.method() + " " + route.path())
                                .toList();
        assertThat(ANSWERS.keySet())
                .as("The answer of each route of the API")
                .containsAll(routes.stream().filter(route -> route.contains(" /api/")).toList());
        return Stream.concat(
                routes.stream().map(route -> "route " + route), JsonFields.ofRoutes(ANSWERS));
    }

    private static Record pageOf(Class<?> item) {
        return new Paging.Page<>(1, 0, List.of(Samples.of(item)));
    }
}
