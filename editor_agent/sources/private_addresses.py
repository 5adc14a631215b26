"""Keeping a stranger's address from leading into the user's own network."""

import ipaddress
import re
import socket
from contextlib import suppress
from typing import Any

from requests import PreparedRequest
from requests.adapters import HTTPAdapter
from requests_hardened.ip_filter import InvalidIPAddress
from requests_hardened.ip_filter_adapter import IPFilterAdapter

# In their fake-IP mode, Clash and its like give every name an address here, and resolve the name themselves.
_FAKE = ipaddress.ip_network("198.18.0.0/15")


class GuardedAdapter(IPFilterAdapter):  # type: ignore[misc]
    """It connects to the very address that it has checked, so a name cannot change its answer in between."""

    def build_connection_pool_key_attributes(self, request: PreparedRequest, verify: Any, cert: Any = None) -> Any:
        try:
            return super().build_connection_pool_key_attributes(request, verify, cert)
        except InvalidIPAddress:
            host, pool = HTTPAdapter.build_connection_pool_key_attributes(self, request, verify, cert)
            name = host["host"]
            if looks_private(name) or not (fake := _fake_address(name)):
                raise
        names = {"assert_hostname": name, "server_hostname": name} if host["scheme"] == "https" else {}
        return {**host, "host": fake}, {**pool, **names}


def _fake_address(name: str) -> str:
    found = (str(address[0]) for *_, address in socket.getaddrinfo(name, None, type=socket.SOCK_STREAM))
    return next((address for address in found if ipaddress.ip_address(address) in _FAKE), "")


def looks_private(host: str) -> bool:
    """By how it is written. That is all there is to go by when a proxy resolves the name."""
    with suppress(OSError):
        host = socket.inet_ntoa(socket.inet_aton(host))  # 0x7f.1 and 2130706433 are addresses too
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return bool(re.search(r"^[^.]*$|\.(local|localhost|localdomain|internal|lan|home|arpa)$", host.rstrip(".")))
    return not (getattr(address, "ipv4_mapped", None) or address).is_global
