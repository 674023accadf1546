"""A release's remote as a folder or as S3, with ways to break each."""

import socket
import socketserver
import threading
from contextlib import suppress

from dvc_objects.fs.local import FsspecLocalFileSystem

from tests.building import contents


class Folder:
    def __init__(self, lab, patch):
        self.lab, self.allowance = lab, None
        read = FsspecLocalFileSystem.cat_file

        def cat_file(*arguments, **options):
            data = read(*arguments, **options)
            if self.allowance is not None:
                self.allowance -= len(data)
                if self.allowance < 0:
                    raise OSError("Stale file handle")
            return data

        patch.setattr(FsspecLocalFileSystem, "cat_file", cat_file)

    def put(self, path, data):
        path.write_bytes(data)

    def delete(self, path):
        path.unlink()


class Bucket(socketserver.ThreadingTCPServer):
    """A bucket of moto's, behind a relay that hangs up once `allowance` bytes have passed."""

    daemon_threads = True

    def __init__(self, lab, moto_port):
        import boto3

        super().__init__(("127.0.0.1", 0), _Relay)
        self.lab, self.allowance, self.moto_port = lab, None, moto_port
        self.name = f"bucket-{self.server_address[1]}"
        self.client = boto3.client("s3", endpoint_url=f"http://127.0.0.1:{moto_port}")
        self.client.create_bucket(Bucket=self.name)
        for name, data in contents(lab.store).items():
            self.put(lab.store / name, data)
        relay = f"http://127.0.0.1:{self.server_address[1]}"
        patient = {"connect_timeout": 120, "read_timeout": 120}  # on a busy machine
        lab.use_remote(
            url=f"s3://{self.name}/data", endpointurl=relay, region="us-east-1", **patient
        )
        lab.share()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def put(self, path, data):
        self.client.put_object(**self._place(path), Body=data)

    def delete(self, path):
        self.client.delete_object(**self._place(path))

    def _place(self, path):
        return {"Bucket": self.name, "Key": f"data/{path.relative_to(self.lab.store)}"}


class _Relay(socketserver.BaseRequestHandler):
    def handle(self):
        with socket.create_connection(("127.0.0.1", self.server.moto_port)) as moto:
            threading.Thread(target=self._forward, args=(moto,), daemon=True).start()
            with suppress(OSError):
                while data := moto.recv(4096):
                    if self.server.allowance is not None:
                        self.server.allowance -= len(data)
                        if self.server.allowance < 0:
                            break
                    self.request.sendall(data)
                self.request.shutdown(socket.SHUT_RDWR)

    def _forward(self, moto):
        with suppress(OSError):
            while data := self.request.recv(65536):
                moto.sendall(data)
