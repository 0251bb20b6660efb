/**
 * Decides what is committed, who is in sync and what a follower keeps. Time comes as an argument.
 * docs/replication.md gives the safety argument.
 */
@NullMarked
package io.flusslite.server.replication;

import org.jspecify.annotations.NullMarked;
