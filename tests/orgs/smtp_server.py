"""A mail server on loopback that, like the hosted ones, takes nothing without TLS and a password."""

import base64
import ipaddress
import socketserver
import ssl
import threading
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

USER, PASSWORD = "korium@acme.example", "p@ss/word:100%"


def write_certificate(path):
    key, name, now = (
        ec.generate_private_key(ec.SECP256R1()),
        x509.Name.from_rfc4514_string("CN=mail"),
        datetime.now(UTC),
    )
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(days=1), now + timedelta(days=1))
    loopback = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    certificate = builder.add_extension(loopback, critical=False).sign(key, hashes.SHA256())
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(certificate.public_bytes(pem) + private)


class SmtpServer(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, certificate, implicit_tls):
        super().__init__(("127.0.0.1", 0), _Session)
        self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.tls.load_cert_chain(certificate)
        self.implicit_tls, self.messages = implicit_tls, []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()


class _Session(socketserver.BaseRequestHandler):
    encrypted = signed_in = False

    def handle(self):
        with suppress(OSError):
            self.lines = self.request.makefile("rb")
            if self.server.implicit_tls:
                self.start_tls()
            self.reply("220 ready")
            while words := self.lines.readline().decode().split():
                self.answer(words[0].upper(), words[-1])

    def answer(self, verb, argument):
        if verb == "EHLO":
            self.reply("250-mail\r\n250 " + ("AUTH PLAIN" if self.encrypted else "STARTTLS"))
        elif verb == "STARTTLS":
            self.reply("220 go ahead")
            self.start_tls()
        elif verb == "QUIT":
            self.reply("221 bye")
        elif verb == "AUTH" and self.encrypted:
            self.signed_in = base64.b64decode(argument).decode() == f"\0{USER}\0{PASSWORD}"
            self.reply("235 accepted" if self.signed_in else "535 wrong password")
        elif not self.signed_in:
            self.reply("530 authentication required")
        elif verb == "DATA":
            self.reply("354 go ahead")
            self.server.messages.append(b"".join(iter(self.lines.readline, b".\r\n")).decode())
            self.reply("250 queued")
        else:
            self.reply("250 ok")

    def start_tls(self):
        self.request = self.server.tls.wrap_socket(self.request, server_side=True)
        self.lines, self.encrypted = self.request.makefile("rb"), True

    def reply(self, text):
        self.request.sendall(f"{text}\r\n".encode())
