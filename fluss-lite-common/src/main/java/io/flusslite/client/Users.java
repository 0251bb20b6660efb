package io.flusslite.client;

import io.flusslite.client.transport.Futures;
import io.flusslite.client.transport.Transport;
import io.flusslite.common.admin.Permission;
import io.flusslite.common.admin.User;
import io.flusslite.common.api.PublicApi;
import io.flusslite.common.protocol.Api;
import io.flusslite.common.protocol.Empty;
import io.flusslite.common.protocol.UserMessages;
import java.util.List;

/** The users of a server that has authentication on. Every method blocks. Thread-safe. */
@PublicApi
public final class Users {
    private final Transport transport;

    Users(Transport transport) {
        this.transport = transport;
    }

    /** The caller, and each user with the rights that the caller administers. */
    public List<User> list() {
        return call(Api.LIST_USERS, new Empty()).users();
    }

    /** The user has no rights until they are granted. */
    public void create(String user, String password) {
        call(Api.SET_PASSWORD, new UserMessages.SetPassword(user, password, /* create= */ true));
    }

    /** Calls on connections that were made with the old one fail from then on. */
    public void setPassword(String user, String password) {
        call(Api.SET_PASSWORD, new UserMessages.SetPassword(user, password, /* create= */ false));
    }

    public void drop(String user) {
        call(Api.DROP_USER, new UserMessages.DropUser(user));
    }

    public void grant(String user, Permission... permissions) {
        call(
                Api.CHANGE_RIGHTS,
                new UserMessages.ChangeRights(user, List.of(permissions), List.of()));
    }

    public void revoke(String user, Permission... permissions) {
        call(
                Api.CHANGE_RIGHTS,
                new UserMessages.ChangeRights(user, List.of(), List.of(permissions)));
    }

    private <Q, R> R call(Api<Q, R> api, Q request) {
        return Futures.await(transport.call(api, request));
    }
}
