"""A throwaway kube-apiserver with etcd on loopback, for scripts that ask a real one. Needs etcd and openssl."""

from __future__ import annotations

import json
import secrets
import socket
import ssl
import subprocess
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property
from http.client import HTTPResponse, HTTPSConnection
from pathlib import Path
from typing import Any

LOOPBACK = "127.0.0.1"
EVERY_API = ("--runtime-config=api/all=true", "--feature-gates=AllAlpha=true,AllBeta=true")
# Without the checks that depend on what else a cluster holds, or on how it is set up.
ANY_CLUSTER = (
    "--allow-privileged",
    "--service-node-port-range=1-65535",
    "--disable-admission-plugins=ServiceAccount,NamespaceLifecycle,Priority,RuntimeClass,PodSecurity",
    "--disable-admission-plugins=MutatingAdmissionWebhook,ValidatingAdmissionWebhook",
)
Json = dict[str, Any]


@dataclass
class Server:
    port: int
    token: str
    certificate: Path

    @cached_property
    def connection(self) -> HTTPSConnection:
        return HTTPSConnection(LOOPBACK, self.port, context=ssl.create_default_context(cafile=self.certificate))

    def send(self, method: str, path: str, body: Json | None = None) -> tuple[int, Json]:
        """The status and the answer, over one connection. A PATCH is a server-side apply."""
        form = "application/apply-patch+yaml" if method == "PATCH" else "application/json"
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": form}
        self.connection.request(method, path, None if body is None else json.dumps(body).encode(), headers)
        response = self.connection.getresponse()
        return response.status, json.load(response)

    def open(self, path: str, method: str = "GET", body: Json | None = None) -> HTTPResponse:
        trust = ssl.create_default_context(cafile=self.certificate)
        opener = urllib.request.build_opener(
            urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=trust)
        )
        opener.addheaders = [("Authorization", f"Bearer {self.token}")]
        data = None if body is None else json.dumps(body).encode()
        headers = {"Content-Type": "application/json"}
        request = urllib.request.Request(f"https://{LOOPBACK}:{self.port}{path}", data, headers, method=method)
        response: HTTPResponse = opener.open(request, timeout=120)
        return response

    def get(self, path: str) -> Json:
        answer: Json = json.load(self.open(path))
        return answer

    def resources(self) -> Iterator[tuple[str, Json]]:
        """Each API version, with each of its resources and subresources."""
        versions = ["v1", *(v["groupVersion"] for group in self.get("/apis")["groups"] for v in group["versions"])]
        for version in versions:
            for resource in self.get(path_of(version))["resources"]:
                yield version, resource

    def kubeconfig(self) -> Json:
        cluster = {"server": f"https://{LOOPBACK}:{self.port}", "certificate-authority": str(self.certificate)}
        return {
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": "test",
            "clusters": [{"name": "test", "cluster": cluster}],
            "users": [{"name": "admin", "user": {"token": self.token}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "admin"}}],
        }


def path_of(api_version: str) -> str:
    return f"/apis/{api_version}" if "/" in api_version else f"/api/{api_version}"


def free_port() -> int:
    with socket.socket() as listener:
        listener.bind((LOOPBACK, 0))
        return int(listener.getsockname()[1])


@contextmanager
def running(command: list[str], log_file: Path) -> Iterator[subprocess.Popen[bytes]]:
    with log_file.open("w") as log:
        process = subprocess.Popen(command, cwd=log_file.parent, stdout=log, stderr=log)
        try:
            yield process
        finally:
            process.kill()
            process.wait()


@contextmanager
def api_server(*flags: str, program: str = "kube-apiserver") -> Iterator[Server]:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        store, peer = (f"http://{LOOPBACK}:{free_port()}" for _ in range(2))
        server = Server(free_port(), secrets.token_hex(16), folder / "certs/apiserver.crt")
        (folder / "tokens.csv").write_text(f"{server.token},admin,1,system:masters\n")
        subprocess.run(["openssl", "genrsa", "-out", "sa.key", "2048"], cwd=folder, check=True, capture_output=True)
        etcd = f"""etcd --data-dir etcd --listen-client-urls {store} --advertise-client-urls {store}
            --listen-peer-urls {peer} --initial-advertise-peer-urls {peer} --initial-cluster default={peer}"""
        settings = f"""--etcd-servers {store} --bind-address {LOOPBACK} --secure-port {server.port}
            --advertise-address {LOOPBACK} --endpoint-reconciler-type none --cert-dir certs
            --token-auth-file tokens.csv --authorization-mode RBAC --service-cluster-ip-range 10.0.0.0/24
            --service-account-key-file sa.key --service-account-signing-key-file sa.key
            --service-account-issuer https://{LOOPBACK}:{server.port}"""
        stack.enter_context(running(etcd.split(), folder / "etcd.log"))
        process = stack.enter_context(running([program, *settings.split(), *flags], folder / "server.log"))
        for _ in range(240):
            try:
                server.open("/readyz")
            except OSError:
                if process.poll() is not None:
                    break
                time.sleep(0.5)
            else:
                yield server
                return
        raise SystemExit(f"{program} did not start:\n{(folder / 'server.log').read_text()[-2000:]}")
