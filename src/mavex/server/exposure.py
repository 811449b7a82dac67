"""Who may reach a server. Beyond loopback, callers need TLS and a client certificate."""

import ipaddress
import ssl
from dataclasses import dataclass
from pathlib import Path

from mavex.errors import MavexError
from mavex.server.address import HOST


@dataclass(frozen=True)
class Exposure:
    """`host` is where gRPC and the metrics listen. Triton's HTTP port has no TLS, so it stays on loopback."""

    host: str = HOST
    certificate: Path | None = None
    key: Path | None = None
    client_ca: Path | None = None

    def __post_init__(self) -> None:
        try:
            loopback = ipaddress.IPv4Address(self.host).is_loopback
        except ValueError:
            raise MavexError(f"--host must be an IPv4 address, such as 0.0.0.0, not {self.host!r}") from None
        if self.certificate and self.key and self.client_ca:
            try:
                context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
                context.load_cert_chain(self.certificate, self.key, password="")
                context.load_verify_locations(self.client_ca)
            except OSError as error:
                raise MavexError(f"the TLS files must be PEM, with an unencrypted key that matches: {error}") from None
        elif not loopback or self.certificate or self.key or self.client_ca:
            raise MavexError("give all of --tls-certificate, --tls-key and --tls-client-ca; beyond loopback you must")

    @property
    def arguments(self) -> list[str]:
        """Triton's."""
        files = {"server-cert": self.certificate, "server-key": self.key, "root-cert": self.client_ca}
        tls = [f"--grpc-{name}={path.absolute()}" for name, path in files.items() if path]
        return [f"--grpc-address={self.host}", *tls, *(["--grpc-use-ssl=1", "--grpc-use-ssl-mutual=1"] if tls else [])]
