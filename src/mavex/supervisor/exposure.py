"""Who may reach a server. Beyond loopback, callers need TLS and a client certificate."""

import ipaddress
import ssl
from dataclasses import dataclass
from pathlib import Path

from mavex.api.address import HOST
from mavex.api.errors import MavexError


@dataclass(frozen=True)
class Exposure:
    """`host` is where gRPC and the metrics listen. The HTTP port has no TLS, so it stays on loopback."""

    host: str = HOST
    certificate: Path | None = None
    key: Path | None = None
    client_ca: Path | None = None

    def __post_init__(self) -> None:
        try:
            loopback = ipaddress.IPv4Address(self.host).is_loopback
        except ValueError:
            raise MavexError(f"--host must be an IPv4 address, such as 0.0.0.0, not {self.host!r}") from None
        if not self.tls() and (not loopback or self.certificate or self.key or self.client_ca):
            raise MavexError("give all of --tls-certificate, --tls-key and --tls-client-ca; beyond loopback you must")

    def tls(self) -> ssl.SSLContext | None:
        if not (self.certificate and self.key and self.client_ca):
            return None
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.verify_mode = ssl.CERT_REQUIRED
        context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN  # the callers' authority need not be a root
        context.set_alpn_protocols(["h2"])
        try:
            context.load_cert_chain(self.certificate, self.key, password="")
            context.load_verify_locations(self.client_ca)
        except OSError as error:
            raise MavexError(f"the TLS files must be PEM, with an unencrypted key that matches: {error}") from None
        return context
