"""ministack on a free loopback port, with TLS, since the bucket refuses anything else, and with its IAM checks on."""

import ipaddress
import os
import signal
import socket
import ssl
import subprocess
import sys
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta

import httpx2
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from eval.aws.services import REGION, no_account
from tests.support.client import until
from tests.support.server import reserved_port

LOOPBACK = "127.0.0.1"

# With TLS on it would also take port 443, and has no setting against that.
_START = "from ministack import app; app._port_is_bindable = lambda *_: False; app.main()"


class ToLoopback(httpx2.HTTPTransport):
    """The API's host name is made up, so it goes into the Host header and is never looked up."""

    def handle_request(self, request):
        local = httpx2.Request(request.method, request.url.copy_with(host=LOOPBACK), content=request.read())
        local.headers = request.headers
        return super().handle_request(local)


@contextmanager
def ministack(folder):
    """Points boto3 and the CDK at it, and gives a transport that reaches its API and its signed URLs."""
    certificate, key = _self_signed(folder)
    trust = dict.fromkeys(("AWS_CA_BUNDLE", "SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS"), str(certificate))
    own = {
        "AUTH": "true",
        "BIND_HOST": LOOPBACK,
        "IOT_MTLS_ENABLED": "0",
        "SFTP_ENABLED": "0",
        "LAMBDA_EXECUTOR": "local",
        "DOCKER_HOST": f"unix://{folder}/no-docker",
        "MINISTACK_REGION": REGION,
        "USE_SSL": "1",
        "MINISTACK_SSL_CERT": str(certificate),
        "MINISTACK_SSL_KEY": str(key),
        "TMPDIR": str(folder),
    }
    with (
        reserved_port() as port,
        no_account(AWS_ENDPOINT_URL=f"https://{LOOPBACK}:{port}", **trust),
        (folder / "log").open("w") as log,
    ):
        own["GATEWAY_PORT"] = str(port)
        command = [sys.executable, "-c", _START]
        server = subprocess.Popen(
            command, cwd=folder, env=os.environ | own, stdout=log, stderr=log, start_new_session=True
        )
        try:
            until(lambda: server.poll() is not None or _listens(port))
            assert server.poll() is None, (folder / "log").read_text()
            with ToLoopback(verify=ssl.create_default_context(cafile=certificate)) as transport:
                yield transport
        finally:
            with suppress(ProcessLookupError):
                os.killpg(server.pid, signal.SIGKILL)  # its Lambdas too
            server.wait()


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex((LOOPBACK, port)) == 0


def _self_signed(folder):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "ministack")])
    hosts = [x509.IPAddress(ipaddress.ip_address(LOOPBACK)), x509.DNSName("localhost")]
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(days=1), now + timedelta(days=1))
        .add_extension(x509.SubjectAlternativeName(hosts), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem, plain = serialization.Encoding.PEM, serialization.NoEncryption()
    (folder / "certificate.pem").write_bytes(certificate.public_bytes(pem))
    (folder / "key.pem").write_bytes(key.private_bytes(pem, serialization.PrivateFormat.PKCS8, plain))
    return folder / "certificate.pem", folder / "key.pem"
