package io.flusslite.server.ingest;

import io.flusslite.server.ingest.Notation.DateOrder;
import io.flusslite.server.ingest.Notation.DecimalMark;
import java.time.ZoneId;
import java.util.Optional;
import java.util.OptionalLong;

/** What the user has said about a file. Whatever is absent is found out from the file. */
public record ReadOptions(
        Optional<Character> delimiter,
        OptionalLong headerLine,
        Optional<DecimalMark> decimalMark,
        Optional<DateOrder> dateOrder,
        Optional<ZoneId> zone,
        boolean ignoresUnknownColumns) {}
