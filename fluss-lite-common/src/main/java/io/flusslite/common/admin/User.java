package io.flusslite.common.admin;

import io.flusslite.common.api.PublicApi;
import java.util.List;

/** A user, without the password. */
@PublicApi
public record User(String name, List<Permission> permissions) {}
