import socket

import pytest

from mavex.api.errors import MavexError
from mavex.supervisor.ports import Ports, reserving

HOST = "127.0.0.1"


def test_a_reserved_port_is_kept_from_others_and_refuses_callers_until_its_server_listens():
    with reserving(Ports(), HOST) as ports:
        assert len({ports.grpc, ports.http, ports.metrics}) == 3
        address = (HOST, ports.metrics)
        with socket.socket() as other, pytest.raises(OSError, match="in use"):
            other.bind(address)
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection(address)
        with socket.create_server(address), socket.create_connection(address) as caller:
            assert caller.getpeername() == address


def test_one_port_cannot_be_given_twice():
    with reserving(Ports(), HOST) as free, pytest.raises(MavexError, match="--http-port"):
        reserving(Ports(free.grpc, free.grpc), HOST).__enter__()
